import { CancellationScope } from '@temporalio/workflow';
import type { Claim, SelectRequest } from '../core/cycle/cycle.js';
import { bookkeeping } from './steps.js';

export const CYCLE_INPUT = 'no input, or {"goal": "<id>"}';

/** Each race that is lost is a goal that another cycle has, so few are needed. */
const MAX_RACES = 8;

/** Select, then claim. A cycle that chose for itself and lost a race chooses again. */
export async function take(
  request: SelectRequest,
): Promise<Claim | { kind: 'none'; reason: string; recover: boolean }> {
  const given = request.goal ?? request.offered;
  const named = request.goal !== undefined || (request.byHand && request.pool === 'parked');
  for (let race = 1; ; race++) {
    const selection = await bookkeeping.select(request);
    if (selection.kind === 'none') return selection;
    // A claim whose answer went unheard could never be released.
    const answer = await CancellationScope.nonCancellable(() =>
      bookkeeping.claim({ goal: selection.goal, named, byHand: request.byHand }),
    );
    if (answer.kind === 'claimed') return answer;
    if (given !== undefined || race === MAX_RACES)
      return { kind: 'none', reason: answer.reason, recover: given === undefined };
  }
}
