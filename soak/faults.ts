import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { sql } from 'kysely';
import { inTransaction, isPostgres } from '../src/board/database/transactions.js';
import type { Board, Task } from '../src/board/schema.js';
import { ignoring } from '../src/core/errors.js';
import { keepFull } from './disks.js';
import type { Worker } from './fleet.js';
import { freeze, send } from './processes.js';
import type { Faults, Inject, World } from './world.js';

/** Past the lease, the graces and Temporal's heartbeat timeout. */
const FREEZE_MS = 8000;
/** Some freezes also outlast a workflow task's timeout, and the wait for a connection to PostgreSQL. */
export const freezeMs = (world: World): number => FREEZE_MS + world.random() * 4000;
/** Past SQLite's wait for a lock. */
const LOCK_MS = 4500;
const OUTAGE_MS = 2500;
const LONGEST_ANSWER_MS = 60_000;

const LEAN = /^(?:lean|audit)$/;

const anyWorker = (world: World): Worker => world.pick(world.fleet.workers);

/** A task in progress whose step is waiting for the model, and so is certainly alive. */
export function liveTask(world: World): Promise<Task> {
  return world.until('a step to be running', async () => {
    const held = world.model.held();
    const ids = world.fleet.workers.map(({ id }) => id);
    const live = (await world.tasks()).filter(
      (task) => task.state === 'in-progress' && held.includes(task.goal) && ids.includes(task.worker!),
    );
    return live.length > 0 && world.pick(live);
  });
}

/** As often as not, a task that is on its way from the model's answer to its commit. */
async function anyTask(world: World): Promise<Task> {
  const moving = world.random() < 0.5 ? (await world.moving()).filter(({ owner }) => owner) : [];
  return moving.length > 0 ? world.pick(moving) : liveTask(world);
}

/** A worker that has work in hand. */
const busyWorker = async (world: World): Promise<Worker> => workerOf(world, await anyTask(world));

export const workerOf = (world: World, task: Task): Worker =>
  world.fleet.workers.find(({ id }) => id === task.worker) ?? anyWorker(world);

const terminate = (world: World, { owner }: Pick<Task, 'owner'>): Promise<unknown> =>
  world.until('Temporal to answer', () =>
    world.temporal.client.workflow
      .getHandle(owner!)
      .terminate('soak')
      .then(
        () => true,
        (error: Error) => error.name === 'WorkflowNotFoundError',
      ),
  );

async function killWorker(world: World): Promise<void> {
  const task = await anyTask(world);
  if (!world.model.isReleased(task.goal)) world.kills.push({ goal: task.goal, at: Date.now() });
  await world.fleet.restart(workerOf(world, task), 'SIGKILL');
}

async function killLean(world: World): Promise<void> {
  const lean = await world.until('Lean to be running', async () => {
    const found = (await world.fleet.descendants(await busyWorker(world))).filter(({ name }) => LEAN.test(name));
    return found.length > 0 && found;
  });
  for (const { pid } of lean) send(pid, 'SIGKILL');
}

/** One of its cycles is ended meanwhile, so that it wakes with a claim which has passed on. */
async function freezeWorker(world: World): Promise<void> {
  const task = await anyTask(world);
  const pid = workerOf(world, task).child.pid!;
  send(pid, 'SIGSTOP');
  await Promise.all([terminate(world, task), sleep(FREEZE_MS)]).finally(() => send(pid, 'SIGCONT'));
}

/** The workers sleep with all that they have started. So do the servers as often as not, as they would on a laptop. */
function sleepAndWake(world: World): Promise<void> {
  const servers = world.random() < 0.5 ? world.servers.map((pid) => pid()) : [];
  return freeze([...world.fleet.workers.map(({ child }) => child.pid!), ...servers], freezeMs(world));
}

/** The old cycle is still running when the goal can be claimed again, and only its token tells it to stop. */
async function takeClaimAway(world: World): Promise<void> {
  const { goal } = await liveTask(world);
  const { folder } = world.fleet.workers[0]!;
  // It may have been proved since.
  await world
    .unsorry('pause', goal, folder)
    .catch((error) => (error.exitCode === 2 ? undefined : Promise.reject(error)));
  await world.unsorry('resume', goal, folder);
}

const spoilWorktree =
  (spoil: (path: string) => void): Inject =>
  async (world) => {
    const { task, path } = await world.until('a worktree', async () => {
      const task = await liveTask(world);
      return existsSync(join(task.worktree!, '.git/HEAD')) && { task, path: task.worktree! };
    });
    try {
      spoil(path);
    } catch (error) {
      // Its step has passed to another worker, which is making the worktree again.
      ignoring('ENOENT', 'ENOTEMPTY')(error);
    }
    if (world.random() < 0.5) await terminate(world, task);
  };

async function staleLock(world: World): Promise<void> {
  const refs = join((await busyWorker(world)).folder, '.unsorry/repo/refs');
  for (const lock of ['heads/main.lock', 'seen/target.lock']) {
    mkdirSync(join(refs, lock, '..'), { recursive: true });
    writeFileSync(join(refs, lock), '');
  }
}

function lockDatabase(world: World): Promise<unknown> {
  async function hold(trx: Board): Promise<true> {
    if (isPostgres(trx)) await sql`lock table tasks in exclusive mode`.execute(trx);
    for (const until = Date.now() + LOCK_MS; Date.now() < until; await sleep(100)) await sql`select 1`.execute(trx);
    return true;
  }
  // The soak's own wait for the lock can time out.
  return world.until('a lock on the board', () => inTransaction(world.board, hold).catch(() => false));
}

/** A worker looks at its disk twice a second, so it sits some of these out, and stops at others. */
async function fillDisk(world: World): Promise<void> {
  await keepFull(dirname((await busyWorker(world)).folder), 100 + world.random() ** 2 * OUTAGE_MS);
}

async function modelOutage({ model }: World): Promise<void> {
  model.setDown(true);
  await sleep(OUTAGE_MS);
  model.setDown(false);
}

const crashAtCommit =
  (side: 'before' | 'after'): Inject =>
  async (world) => {
    const trap = join(world.fleet.traps, side);
    await Promise.all(world.fleet.workers.map(world.fleet.descendants));
    const { goal } = await liveTask(world);
    writeFileSync(trap, '');
    world.model.release(goal);
    // A step that timed out has a slot for each of its tries, so this goal's next step may wait for the model to answer another.
    const another = setInterval(() => world.model.held().slice(0, 1).forEach(world.model.release), LONGEST_ANSWER_MS);
    await world.until('a commit', () => !existsSync(trap)).finally(() => clearInterval(another));
    await sleep(500);
  };

export const FAULTS: Faults = {
  'kill-worker': { weight: 2, inject: killWorker },
  'kill-lean': { weight: 4, inject: killLean },
  'kill-temporal': { weight: 1, inject: ({ temporal }) => temporal.kill().then(() => temporal.start()) },
  'freeze-worker': { weight: 1, inject: freezeWorker },
  'sleep-and-wake': { weight: 2, inject: sleepAndWake },
  'terminate-cycle': { weight: 6, inject: async (world) => terminate(world, await anyTask(world)) },
  'terminate-swarm': { weight: 2, inject: (world) => terminate(world, { owner: 'unsorry-swarm' }) },
  'pause-and-resume': { weight: 2, inject: takeClaimAway },
  'delete-worktree': {
    weight: 4,
    needsAgent: true,
    inject: spoilWorktree((path) => rmSync(path, { recursive: true, force: true, maxRetries: 3 })),
  },
  'corrupt-worktree': {
    weight: 4,
    needsAgent: true,
    inject: spoilWorktree((path) => writeFileSync(join(path, '.git/HEAD'), 'garbage')),
  },
  'stale-git-lock': { weight: 3, inject: staleLock },
  'lock-database': { weight: 1, inject: lockDatabase },
  'full-disk': { weight: 1, inject: fillDisk },
  'model-outage': { weight: 1, inject: modelOutage },
  'crash-before-commit': { weight: 1, releasesGoal: true, inject: crashAtCommit('before') },
  'crash-after-commit': { weight: 1, releasesGoal: true, inject: crashAtCommit('after') },
};
