import { Context } from '@temporalio/activity';
import { WorkflowExecutionAlreadyStartedError } from '@temporalio/client';
import type { CycleStart } from '../core/cycle/inputs.js';
import { firstAttributes } from '../core/cycle/searchAttributes.js';
import { describeOwner } from '../sweeps/proofs.js';
import { unclaimedAmong } from './select.js';
import type { Services } from './services.js';

/** Longer than a step's first try. Temporal's 10 s would have a busy fleet take each slow claim or landing again. */
const WORKFLOW_TASK_MS = 30_000;

/** These are no child workflows, since Temporal would write to their parent at each one's start and end. */
export async function startEach({ client }: Services, cycles: CycleStart[]): Promise<void> {
  const { taskQueue } = Context.current().info;
  async function start({ workflowId, request }: CycleStart): Promise<void> {
    try {
      await client.workflow.start('proveCycle', {
        taskQueue,
        workflowId,
        args: [request],
        workflowIdReusePolicy: 'REJECT_DUPLICATE',
        workflowTaskTimeout: WORKFLOW_TASK_MS,
        typedSearchAttributes: firstAttributes(request),
      });
    } catch (error) {
      if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
    }
  }
  await Promise.all(cycles.map(start));
}

interface Started {
  cycles: Pick<CycleStart, 'goal' | 'workflowId'>[];
  /** A cycle seldom ends with its goal untaken, so the board's answer is usually enough. */
  askTemporal: boolean;
}

/** The goals that these cycles may yet claim. */
export async function yetToClaim(services: Services, { cycles, askTemporal }: Started): Promise<string[]> {
  const offered = cycles.map(({ goal }) => goal);
  const goals = await unclaimedAmong(services.project.board, offered);
  if (!askTemporal) return goals;
  const late = cycles.filter(({ goal }) => goals.includes(goal));
  const found = await Promise.all(late.map(({ workflowId }) => describeOwner(services, { owner: workflowId })));
  return late.filter((_, index) => found[index]?.status.name === 'RUNNING').map(({ goal }) => goal);
}
