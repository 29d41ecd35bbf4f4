import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ScheduleAlreadyRunning, type Client } from '@temporalio/client';
import type { Services } from '../activities/services.js';
import { lossOf } from '../board/database/sqlite.js';
import { quietTasks, stalledTasks } from '../board/tasks/tasks.js';
import { registerDisk } from '../board/tasks/workers.js';
import type { Settings } from '../core/settings/index.js';
import { diskQueue, summarise, type Occasion, type SweepRequest, type SweepResult } from '../core/sweep/sweep.js';
import type { Project } from '../project/project.js';
import { DISK_SWEEPS } from '../sweeps/catalogue/index.js';
import { runSweeps } from '../sweeps/runner.js';
import { diskId } from '../sweeps/worktrees.js';
import { tryLock } from '../tools/lock.js';
import { repeat, untilAborted, warnOnce } from '../tools/timers.js';
import { createPollers, workflowBundle, type Pollers } from '../worker.js';
import type { Context } from './context.js';
import { withServices } from './services.js';
import { runningSwarm } from './swarm.js';
import { resultOf, startWorkflow, untilAnswered } from './temporal.js';

/** Ends a `sweep` workflow that no worker is left to run. */
const workflowExecutionTimeout = '30 minutes';

const TICK_MS = 1000;
/** A run with a stalled task is swept again after this long, and after twice as long each time, up to the limit. */
const FIRST_PAUSE_MS = 2000;
const LONGEST_PAUSE_MS = 8000;
/** A run that ends before its first sweep has gives that this long to finish. */
const LINGER_MS = 1000;

/** Runs a `sweep` workflow to its end, on a task queue that a worker is polling. */
export async function executeSweep(services: Services, taskQueue: string, request: SweepRequest): Promise<SweepResult> {
  const workflowId = `sweep-${request.occasion}-${randomUUID().slice(0, 8)}`;
  return resultOf(
    await startWorkflow(services, 'sweep', { taskQueue, workflowId, workflowExecutionTimeout, args: [request] }),
  );
}

/** The sweeps of worktrees, which each worker runs itself, since no other may be able to see its disk. */
async function sweepDisk(services: Services, occasion: Occasion): Promise<void> {
  const { project, settings, worker } = services;
  if (settings.databaseUrl !== undefined) await registerDisk(project.board, worker.id, diskId(project.stateDir));
  await runSweeps({ ...services, occasion, dryRun: false }, DISK_SWEEPS);
}

/** Answers other workers' questions about the worktrees on this disk. */
export async function serveDisk(services: Services): Promise<Pollers> {
  const taskQueue = diskQueue(services.settings.taskQueue, diskId(services.project.stateDir));
  const pollers = await createPollers(services, { taskQueue, maxConcurrentActivityTaskPolls: 1 });
  pollers.start();
  return pollers;
}

/** Makes sure that the task queue has its sweep schedule. With `update`, one that is there takes these settings' interval. */
export async function keepSchedule(client: Client, settings: Settings, { update }: { update: boolean }): Promise<void> {
  const { taskQueue, sweepSeconds } = settings;
  const scheduleId = `${taskQueue}-sweep`;
  const spec = { intervals: [{ every: Math.round(sweepSeconds) * 1000 }] };
  const sweep = { workflowType: 'sweep', workflowId: 'sweep', taskQueue, args: [{ occasion: 'schedule' }] };
  try {
    await client.schedule.create({
      scheduleId,
      spec,
      // Sweeps that were missed are worth nothing: the next one sees all that they would have.
      policies: { overlap: 'SKIP', catchupWindow: '10 seconds' },
      action: { type: 'startWorkflow', ...sweep, workflowExecutionTimeout },
    });
  } catch (error) {
    if (!(error instanceof ScheduleAlreadyRunning)) throw error;
    if (update) await client.schedule.getHandle(scheduleId).update((schedule) => ({ ...schedule, spec }));
  }
}

/** Sweeps a standing swarm now, and then on a Temporal Schedule. Its worker must be polling. */
export async function sweepOnSchedule(services: Services): Promise<void> {
  const { client, settings, report } = services;
  if (settings.databaseUrl !== undefined) await serveDisk(services);
  await sweepDisk(services, 'start');
  await untilAnswered(() => keepSchedule(client, settings, { update: true }));
  const workflowId = `${settings.taskQueue}-sweep-start`;
  await startWorkflow(services, 'sweep', { workflowId, workflowExecutionTimeout, args: [{ occasion: 'start' }] });

  const stop = new AbortController();
  services.onClose(() => stop.abort());
  const every = (ms: number, job: () => Promise<void>, failure: string): void =>
    void repeat(ms, stop.signal, job, warnOnce(report, failure));
  const interval = settings.sweepSeconds * 1000;
  every(Math.min(interval, LONGEST_PAUSE_MS), () => sweepDisk(services, 'schedule'), 'The disk could not be swept');
  // Temporal may have lost its database.
  const checkSchedule = (): Promise<void> => keepSchedule(client, settings, { update: false });
  every(Math.max(interval, LONGEST_PAUSE_MS), checkSchedule, 'The sweep schedule could not be checked');
}

/** Sweeps a run now, and whenever a task stalls. It sets no schedule, which would outlive it on a shared server. */
export async function sweepWhenStalled(services: Services): Promise<void> {
  const { project, settings, interrupted } = services;
  const sweep = async (occasion: Occasion): Promise<void> => {
    await sweepDisk(services, occasion);
    await executeSweep(services, settings.taskQueue, { occasion, dryRun: false });
  };
  const warn = warnOnce(services.report, 'A sweep failed, and the run goes on');
  const leftOver = await quietTasks(project.board, ['in-progress', 'in-review', 'paused', 'failed'], 0);
  const first = sweep('start').catch((error: unknown) => interrupted.aborted || warn(error));
  services.onClose(() => Promise.race([first, sleep(LINGER_MS, undefined, { ref: false })]));
  // What an earlier run left is healed before new work starts, but a hang in that must not outlast Ctrl-C.
  if (leftOver.length > 0) await Promise.race([first, untilAborted(interrupted)]);

  let pause = FIRST_PAUSE_MS;
  async function check(): Promise<void> {
    if ((await stalledTasks(project.board, settings)).length === 0) return void (pause = FIRST_PAUSE_MS);
    await sweep('stall');
    await sleep(pause - TICK_MS, undefined, { signal: interrupted });
    pause = Math.min(2 * pause, LONGEST_PAUSE_MS);
  }
  void repeat(TICK_MS, interrupted, check, warn);
}

/** `unsorry sweep`. Its worker has a task queue of its own, so that a stopped run's cycles stay as they are. */
export async function sweepByHand(context: Context, project: Project, dryRun: boolean): Promise<SweepResult> {
  // A run that starts meanwhile waits, and does not attach to a server which is about to stop.
  const release = tryLock(join(project.stateDir, 'run.lock'));
  return withServices(context, project, { proves: false }, async (services) => {
    await runningSwarm(services);
    const taskQueue = `${context.settings.taskQueue}-sweeper-${randomUUID().slice(0, 8)}`;
    (await createPollers(services, { taskQueue, workflowBundle, shutdownGraceTime: 0 })).start();
    const request = { occasion: 'hand', dryRun } as const;
    const disk = await runSweeps({ ...services, ...request }, DISK_SWEEPS);
    const entries = [...disk.entries, ...(await executeSweep(services, taskQueue, request)).entries];
    if (lossOf(project.board)) throw lossOf(project.board);
    return { summary: summarise(entries), entries };
  }).finally(release);
}
