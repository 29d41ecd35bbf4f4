import { ActivityCancellationType, proxyActivities, proxyLocalActivities, workflowInfo } from '@temporalio/workflow';
import type { Activities } from '../activities/index.js';
import { provingQueue } from '../core/cycle/cycle.js';

/** Four missed heartbeats: how soon another worker takes over from a dead one. */
const heartbeatTimeout = '6 seconds';

/** A query or a transaction on the board. Retries outlast a database restart. */
export const bookkeeping = proxyActivities<Activities>({
  startToCloseTimeout: '1 minute',
  heartbeatTimeout,
  cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
  retry: { initialInterval: '200 ms', maximumInterval: '15 seconds', maximumAttempts: 12 },
});

/** A commit. If it keeps failing, the result stays saved on the board for a later landing. */
export const landing = proxyActivities<Activities>({
  startToCloseTimeout: '10 minutes',
  heartbeatTimeout,
  cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
  retry: { initialInterval: '500 ms', maximumInterval: '15 seconds', maximumAttempts: 8 },
});

/** A prover's work. Each prover keeps its own deadlines, so the timeout is only a last resort. */
export function proving(tries: number, summary: string): Activities {
  return proxyActivities<Activities>({
    summary,
    taskQueue: provingQueue(workflowInfo().taskQueue),
    startToCloseTimeout: '2 days',
    heartbeatTimeout,
    cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
    retry: { initialInterval: '1 second', maximumInterval: '1 minute', maximumAttempts: tries },
  });
}

/** The swarm reads the board after every cycle, so it does that without a trip through the task queue. */
export const planning = proxyLocalActivities<Activities>({
  startToCloseTimeout: '30 seconds',
  retry: { initialInterval: '200 ms', maximumInterval: '15 seconds', maximumAttempts: 12 },
});
