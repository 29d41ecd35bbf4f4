import { Worker, type NativeConnection, type WorkerOptions } from '@temporalio/worker';
import { createActivities } from '../activities/index.js';
import type { Services } from '../activities/services.js';
import { diskQueue } from '../core/sweep/sweep.js';
import { diskId } from '../sweeps/worktrees.js';
import { warnOnce } from '../tools/timers.js';

export interface Sweeper {
  stop(): Promise<void>;
}

/** A worker for sweeps alone, on a queue that no cycle uses. */
export async function startSweeper(services: Services, options: Omit<WorkerOptions, 'connection'>): Promise<Sweeper> {
  const {
    client,
    worker: { id },
  } = services;
  const worker = await Worker.create({
    connection: client.connection as NativeConnection,
    namespace: client.options.namespace,
    identity: id,
    activities: createActivities(services),
    ...options,
  });
  // If it fails, what is sent to its queue times out.
  const running = worker.run().catch(warnOnce(services.report, `The worker of ${options.taskQueue} has failed`));
  return {
    async stop() {
      if (worker.getState() === 'RUNNING') worker.shutdown();
      await running;
    },
  };
}

/** Answers other workers' questions about the worktrees on this disk. */
export function serveDisk(services: Services): Promise<Sweeper> {
  const taskQueue = diskQueue(services.settings.taskQueue, diskId(services.project.stateDir));
  return startSweeper(services, { taskQueue, maxConcurrentActivityTaskPolls: 1 });
}
