import { executeChild, workflowInfo } from '@temporalio/workflow';
import type { CycleResult } from '../core/cycle/cycle.js';
import { CycleInput } from '../core/cycle/inputs.js';
import { parseInput, signalFault } from './failures.js';
import { idleRecovery } from './idleRecovery.js';
import { CYCLE_INPUT, prove, selectAndClaim } from './prove.js';
import { showOutcome, setProgress } from './progress.js';

/** The id of the swarm that offered the goal. Release 0.1.0 did not put it in the input. */
const swarmOf = ({ swarm }: CycleInput): string | undefined => swarm ?? workflowInfo().parent?.workflowId;

async function runCycle(request: CycleInput): Promise<CycleResult> {
  const { workflowId } = workflowInfo();
  const taken = await selectAndClaim({ ...request, pool: 'viable', byHand: swarmOf(request) === undefined });
  if (taken.kind === 'claimed') return showOutcome(await prove(taken, request));
  if (!taken.recover) return showOutcome({ outcome: 'idle', goal: request.goal, summary: taken.reason });

  setProgress({ goal: request.offered, step: 'recover' });
  const recoveryId = `recover-${workflowId.replace(/^prove-/, '')}`;
  return showOutcome(await executeChild(idleRecovery, { workflowId: recoveryId, args: [request] }));
}

/** One goal's cycle: select, claim, attempt, then land, decompose or demote. With no viable goal, it recovers one. */
export async function proveCycle(input?: unknown): Promise<CycleResult> {
  const request = parseInput(CycleInput, input, CYCLE_INPUT);
  try {
    return await runCycle(request);
  } catch (error) {
    const [swarm, goal] = [swarmOf(request), request.offered ?? request.goal];
    if (swarm && goal) await signalFault(swarm, workflowInfo().workflowId, goal, error);
    throw error;
  }
}
