import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Services } from '../activities/services.js';
import { quietTasks } from '../board/tasks/tasks.js';
import { registerDisk } from '../board/tasks/workers.js';
import type { Occasion, SweepRequest, SweepResult } from '../core/sweep/sweep.js';
import { DISK_SWEEPS } from '../sweeps/catalogue/index.js';
import { runSweeps } from '../sweeps/runner.js';
import { diskId } from '../sweeps/worktrees.js';
import { repeat, warnOnce } from '../tools/timers.js';
import { resultOf, untilAnswered } from './outages.js';
import { keepSchedule, PASS_TIMEOUT } from './schedule.js';
import { serveDisk } from './sweeper.js';

const TICK_MS = 1000;
/** A run that is held up is swept again after this long, and after twice as long each time, up to the limit. */
const FIRST_PAUSE_MS = 2000;
const LONGEST_PAUSE_MS = 8000;
/** A run that ends first gives its opening pass this long to finish. */
const LINGER_MS = 1000;

/** Runs a pass as a workflow, on the queue of a worker that is polling. */
export async function executePass(
  { client }: Services,
  taskQueue: string,
  request: SweepRequest,
): Promise<SweepResult> {
  const workflowId = `sweep-${request.occasion}-${randomUUID().slice(0, 8)}`;
  const options = { taskQueue, workflowId, workflowExecutionTimeout: PASS_TIMEOUT } as const;
  return resultOf(
    await untilAnswered(() =>
      client.workflow.start('sweep', { ...options, args: [request], workflowIdConflictPolicy: 'USE_EXISTING' }),
    ),
  );
}

async function tendDisk(services: Services, occasion: Occasion): Promise<void> {
  const { project, settings, worker } = services;
  if (settings.databaseUrl !== undefined) await registerDisk(project.board, worker.id, diskId(project.stateDir));
  await runSweeps({ ...services, occasion, dryRun: false }, DISK_SWEEPS);
}

async function isHeldUp({ project: { board }, settings }: Services): Promise<boolean> {
  if ((await quietTasks(board, ['in-progress'], settings.progressGraceSeconds)).length > 0) return true;
  return (await quietTasks(board, ['in-review'], settings.reviewGraceSeconds)).length > 0;
}

/** A run sets no schedule, which would outlive it on a shared server. It is swept when a task has gone quiet. */
async function healRun(services: Services, signal: AbortSignal): Promise<() => Promise<unknown>> {
  const { client, project, settings } = services;
  const pass = async (occasion: Occasion): Promise<void> => {
    await tendDisk(services, occasion);
    await client.withAbortSignal(signal, () => executePass(services, settings.taskQueue, { occasion, dryRun: false }));
  };
  const leftOver = await quietTasks(project.board, ['in-progress', 'in-review', 'paused', 'failed'], 0);
  const warn = warnOnce(services.report, 'A sweep failed, and the run goes on');
  const opening = pass('start').catch((error: unknown) => signal.aborted || warn(error));
  // A hang in the opening pass must not outlast Ctrl-C.
  const { interrupted } = services;
  if (leftOver.length > 0 && !interrupted.aborted) await Promise.race([opening, once(interrupted, 'abort')]);

  let pause = FIRST_PAUSE_MS;
  void repeat(
    TICK_MS,
    signal,
    async () => {
      if (!(await isHeldUp(services))) return void (pause = FIRST_PAUSE_MS);
      await pass('stall');
      await sleep(pause - TICK_MS, undefined, { signal });
      pause = Math.min(2 * pause, LONGEST_PAUSE_MS);
    },
    warn,
  );
  return () => Promise.race([opening, sleep(LINGER_MS, undefined, { ref: false })]);
}

async function healSwarm(services: Services, signal: AbortSignal): Promise<() => Promise<unknown>> {
  const { client, settings } = services;
  const disk = settings.databaseUrl === undefined ? undefined : await serveDisk(services);
  await tendDisk(services, 'start');
  await untilAnswered(() => keepSchedule(client, settings, { update: true }));
  await untilAnswered(() =>
    client.workflow.start('sweep', {
      taskQueue: settings.taskQueue,
      workflowId: `${settings.taskQueue}-sweep-start`,
      workflowIdConflictPolicy: 'USE_EXISTING',
      workflowExecutionTimeout: PASS_TIMEOUT,
      args: [{ occasion: 'start' }],
    }),
  );
  const interval = settings.sweepSeconds * 1000;
  void repeat(
    Math.min(interval, LONGEST_PAUSE_MS),
    signal,
    () => tendDisk(services, 'schedule'),
    warnOnce(services.report, 'The disk could not be swept'),
  );
  // Temporal may have lost its database.
  void repeat(
    Math.max(interval, LONGEST_PAUSE_MS),
    signal,
    () => keepSchedule(client, settings, { update: false }),
    warnOnce(services.report, 'The sweep schedule could not be checked'),
  );
  return async () => disk?.stop();
}

/** Called once a worker is polling. Gives what to call before that worker stops. */
export async function startHealing(
  services: Services,
  { standing }: { standing: boolean },
): Promise<() => Promise<void>> {
  const stop = new AbortController();
  const finish = await (standing ? healSwarm : healRun)(services, AbortSignal.any([stop.signal, services.interrupted]));
  return async () => {
    await finish().finally(() => stop.abort());
  };
}
