import { workflowInfo } from '@temporalio/workflow';
import { CycleInput, type CycleResult } from '../core/cycle/cycle.js';
import { parseInput } from './failures.js';
import { prove } from './prove.js';
import { ending } from './progress.js';
import { CYCLE_INPUT, take } from './take.js';

/** Takes the least buried parked goal through the same claim and attempts as any other, armed with its lessons. */
export async function idleRecovery(input?: unknown): Promise<CycleResult> {
  const request = parseInput(CycleInput, input, CYCLE_INPUT);
  const taken = await take({ ...request, pool: 'parked', byHand: workflowInfo().parent === undefined });
  return ending(
    taken.kind === 'claimed' ? await prove(taken) : { outcome: 'idle', goal: request.goal, summary: taken.reason },
  );
}
