import { executeChild, getExternalWorkflowHandle, workflowInfo } from '@temporalio/workflow';
import { CycleInput, type CycleResult } from '../core/cycle/cycle.js';
import { byPerson, faultOf, faultSignal, parseInput } from './failures.js';
import { idleRecovery } from './idleRecovery.js';
import { prove } from './prove.js';
import { ending, setProgress } from './progress.js';
import { CYCLE_INPUT, take } from './take.js';

async function turn(request: CycleInput): Promise<CycleResult> {
  const { workflowId, parent } = workflowInfo();
  const taken = await take({ ...request, pool: 'viable', byHand: parent === undefined });
  if (taken.kind === 'claimed') return ending(await prove(taken));
  if (!taken.recover) return ending({ outcome: 'idle', goal: request.goal, summary: taken.reason });

  setProgress({ goal: request.offered, step: 'recover' });
  const recoveryId = `recover-${workflowId.replace(/^prove-/, '')}`;
  return ending(await executeChild(idleRecovery, { workflowId: recoveryId, args: [request] }));
}

/** One goal's turn: select, claim, attempt, then land, decompose or demote. With no viable goal, it recovers one. */
export async function proveCycle(input?: unknown): Promise<CycleResult> {
  const request = parseInput(CycleInput, input, CYCLE_INPUT);
  try {
    return await turn(request);
  } catch (error) {
    const { workflowId, parent } = workflowInfo();
    const goal = request.offered ?? request.goal;
    if (parent && goal && !byPerson(error)) {
      // The swarm may have ended.
      await getExternalWorkflowHandle(parent.workflowId)
        .signal(faultSignal, faultOf(workflowId, goal, error))
        .catch(() => undefined);
    }
    throw error;
  }
}
