// Four workers in folders of their own, which share only Temporal, PostgreSQL and a bare git remote.
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { startPostgres } from '../test/support/postgres.js';
import { FAULTS, liveTask, workerOf } from './faults.js';
import { goalId, statement } from './model.js';
import { soak } from './soak.js';

const PODS = 4;
const OUTAGE_MS = 3000;
const HEAD_START = 5;
const IDENTITY = ['-c', 'user.name=outsider', '-c', 'user.email=outsider@localhost'];

const git = (world, cwd, ...args) =>
  execa('git', [...IDENTITY, ...args], { cwd, env: { PATH: world.env.PATH }, extendEnv: false });
const clone = (world, folder, branch = 'main') =>
  git(world, world.folder, 'clone', '-q', '-b', branch, world.remote, folder);

async function prepare(world) {
  const { folder, queue } = world;
  world.postgres = await startPostgres();
  world.closers.push(world.postgres.stop);
  world.remote = join(folder, 'remote.git');
  await git(world, folder, 'init', '-q', '--bare', '-b', 'main', world.remote);
  await git(world, queue, 'init', '-q', '-b', 'main');
  await git(world, queue, 'commit', '-q', '--allow-empty', '-m', 'Begin');
  await git(world, queue, 'push', '-q', world.remote, 'HEAD:refs/heads/claims');
  await git(world, queue, 'add', '-A');
  await git(world, queue, 'commit', '-q', '-m', 'Add the goals');
  await git(world, queue, 'push', '-q', world.remote, 'HEAD:refs/heads/main');
  const folders = Array.from({ length: PODS }, (_, number) => join(folder, `pod-${number}`));
  await Promise.all([
    ...folders.map((pod) => clone(world, pod)),
    clone(world, 'outsider-main'),
    clone(world, 'outsider-claims', 'claims'),
  ]);
  const env = {
    UNSORRY_DATABASE_URL: await world.postgres.database(),
    UNSORRY_REMOTE: world.remote,
    UNSORRY_CYCLES: '2',
  };
  return { folders, env, gitDir: world.remote, publishes: '*" push "*":refs/heads/main "*' };
}

/** Commits files on a branch as another agent would, and tries again when the swarm has pushed first. */
function pushAsOutsider(world, branch, files) {
  const cwd = join(world.folder, `outsider-${branch}`);
  return world.until("the outside agent's push", async () => {
    await git(world, cwd, 'fetch', '-q', 'origin', branch);
    await git(world, cwd, 'reset', '-q', '--hard', 'FETCH_HEAD');
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(join(cwd, path, '..'), { recursive: true });
      if (text === undefined) rmSync(join(cwd, path));
      else writeFileSync(join(cwd, path), text);
    }
    await git(world, cwd, 'add', '-A');
    await git(world, cwd, 'commit', '-q', '-m', 'Outside work');
    return git(world, cwd, 'push', '-q', 'origin', branch).catch(() => false);
  });
}

/** Claims a goal, pushes it, and lets it go again. Its affinity puts it first in line. */
async function outsideAgent(world) {
  const number = world.goals.length + 1;
  const goal = goalId(number);
  const { claimPath, renderClaim } = await world.product.load('remote/claimRecords.js');
  const record = readFileSync(join(world.queue, `goals/${goalId(1)}.aisp`), 'utf8').replaceAll(goalId(1), goal);
  await pushAsOutsider(world, 'claims', { [claimPath(goal, 'outsider')]: renderClaim(goal, 'outsider', Date.now()) });
  await pushAsOutsider(world, 'main', {
    [`goals/${goal}.aisp`]: record.replace('aff≜0', `aff≜${HEAD_START}`),
    [`goals/${goal}.lean`]: `${statement(number)}\n  sorry\n`,
    [`backlog/${goal}.md`]: `# ${goal}\n`,
  });
  world.goals.push(goal);
  await sleep(OUTAGE_MS);
  world.outsideClaims.push({ goal, until: Date.now(), affinity: HEAD_START });
  await pushAsOutsider(world, 'claims', { [claimPath(goal, 'outsider')]: undefined });
}

async function remoteOutage({ remote }) {
  renameSync(remote, `${remote}.away`);
  await sleep(OUTAGE_MS);
  renameSync(`${remote}.away`, remote);
}

/** Its cycle is ended too, so that a sweep must free a task whose worktree nobody can look at. */
async function losePod(world) {
  const task = await liveTask(world);
  const worker = workerOf(world, task);
  await world.fleet.restart(worker, 'SIGKILL', async () => {
    await world.temporal.client.workflow
      .getHandle(task.owner)
      .terminate('soak')
      .catch(() => undefined);
    rmSync(worker.folder, { recursive: true, force: true, maxRetries: 5 });
    await clone(world, worker.folder);
  });
}

async function rollingRestart({ fleet }) {
  for (const worker of fleet.workers) {
    await fleet.restart(worker, 'SIGTERM');
    await fleet.ready();
  }
}

await soak({
  prepare,
  faults: {
    ...FAULTS,
    'restart-database': { weight: 2, inject: ({ postgres }) => postgres.halt().then(postgres.start) },
    'unreachable-remote': { weight: 2, inject: remoteOutage },
    'lose-pod': { weight: 1, inject: losePod },
    'rolling-restart': { weight: 0, inject: rollingRestart },
    'outside-agent': { weight: 2, inject: outsideAgent },
  },
});
