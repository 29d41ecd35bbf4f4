import { fileURLToPath } from 'node:url';
import { Worker, type NativeConnection, type WorkerOptions } from '@temporalio/worker';
import { createActivities } from './activities/index.js';
import type { Services } from './activities/services.js';
import { announceWorker, retireWorker } from './board/tasks/workers.js';
import { provingQueue } from './core/cycle/cycle.js';
import { heartbeatMs } from './core/cycle/heartbeat.js';
import { packageFile } from './tools/packageFile.js';
import { repeat, warnOnce } from './tools/timers.js';

export const workflowBundle = { codePath: fileURLToPath(packageFile('dist/workflow-bundle.js')) };

/** For the steps of sweeps, and of cycles that were started by hand. */
const SPARE_ACTIVITIES = 8;
const SPARE_WORKFLOWS = 32;
/** A worker that took more workflow tasks at once would have them all time out as they wait for it, and be tried again. */
const MAX_WORKFLOW_TASKS = 64;

/**
 * The SDK stops workflow code after 5 s on the clock, and Node then crashes. A machine that sleeps at that moment would
 * pass that limit. This is the longest that it takes, in an option that its types leave out.
 */
const NO_DEADLOCK_DETECTION = { isolateExecutionTimeout: 2 ** 32 - 1 };

export interface Pollers {
  /** Starts taking work. */
  start(): void;
  /** Takes no more work, and gives running steps the drain time to end. The command's end does this too. */
  stop(): Promise<void>;
}

/** One Temporal worker for each of these task queues. If one fails, the command does. */
export async function createPollers(services: Services, ...queues: WorkerOptions[]): Promise<Pollers> {
  const { client, settings } = services;
  const shared = {
    connection: client.connection as NativeConnection,
    namespace: client.options.namespace,
    identity: services.worker.id,
    activities: createActivities(services),
    maxHeartbeatThrottleInterval: heartbeatMs(),
    shutdownGraceTime: settings.drainSeconds * 1000,
  };
  const workers: Worker[] = [];
  for (const queue of queues) workers.push(await Worker.create({ ...shared, ...queue }));
  let running: Promise<unknown> | undefined;
  const start = (): void => void (running ??= Promise.all(workers.map((worker) => worker.run().catch(services.fail))));
  async function stop(): Promise<void> {
    // The SDK lets go of the connection only when a worker has run and ended.
    start();
    for (const worker of workers) if (worker.getState() === 'RUNNING') worker.shutdown();
    await running;
  }
  services.onClose(stop);
  return { start, stop };
}

/** Provers' steps have a task queue of their own, so that workflows and bookkeeping never wait behind them. */
export function swarmQueues(
  { worker: { slots }, settings: { taskQueue, leaseSeconds } }: Services,
  { standing }: { standing: boolean },
): [main: WorkerOptions, proving: WorkerOptions] {
  // A cycle keeps its workflow task open while it lands, and the swarm's own must not wait behind those.
  const workflowTasks = Math.min(slots + SPARE_WORKFLOWS, MAX_WORKFLOW_TASKS);
  return [
    {
      taskQueue,
      workflowBundle,
      ...NO_DEADLOCK_DETECTION,
      maxConcurrentActivityTaskExecutions: slots + SPARE_ACTIVITIES,
      maxConcurrentWorkflowTaskExecutions: workflowTasks,
      maxConcurrentLocalActivityExecutions: workflowTasks,
      // A workflow that throws waits for a mended worker, which an operator can deploy and a run would never get.
      workflowFailureErrorTypes: { '*': standing ? [] : ['Error'] },
      maxCachedWorkflows: 2 * slots + SPARE_WORKFLOWS,
      // After a worker's death, its workflows wait this long before another may take them.
      stickyQueueScheduleToStartTimeout: '2 seconds',
    },
    {
      taskQueue: provingQueue(taskQueue),
      maxConcurrentActivityTaskExecutions: slots,
      maxHeartbeatThrottleInterval: heartbeatMs(leaseSeconds),
    },
  ];
}

/** Keeps the worker's row on the board fresh, until the function that this gives is called and removes it. */
export function register(services: Services): () => Promise<void> {
  const { worker, project, settings } = services;
  const stopped = new AbortController();
  const warn = warnOnce(services.report, 'The worker could not announce itself on the board');
  const announce = (): Promise<void> =>
    announceWorker(project.board, {
      id: worker.id,
      slots: worker.draining ? 0 : worker.slots,
      active: [...worker.active.keys()],
      problem: worker.problems.worst(),
    });
  const ended = AbortSignal.any([stopped.signal, services.interrupted]);
  const announcing = announce()
    .catch(warn)
    .then(() => repeat(heartbeatMs(settings.leaseSeconds), ended, announce, warn));
  return async () => {
    stopped.abort();
    await announcing;
    await retireWorker(project.board, worker.id);
  };
}

/** The swarm's worker, which takes no work until the function that this gives is called. */
export async function createWorker(services: Services, options: { standing: boolean }): Promise<() => void> {
  const pollers = await createPollers(services, ...swarmQueues(services, options));
  return () => {
    const retire = register(services);
    pollers.start();
    services.onClose(async () => {
      services.worker.draining = true;
      await pollers.stop();
      await retire();
    });
  };
}
