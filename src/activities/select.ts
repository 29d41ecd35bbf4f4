import { candidates, idleReason } from '../board/goals/selection.js';
import type { Selection, SelectRequest } from '../core/cycle/cycle.js';
import type { Services } from './services.js';

/** Chooses a goal from one pool. Changes nothing. */
export async function select({ project, settings }: Services, request: SelectRequest): Promise<Selection> {
  const { board, scope } = project;
  const { pool, goal, offered, byHand } = request;
  if (goal !== undefined) return { kind: 'goal', goal };
  const among = offered === undefined ? undefined : [offered];
  const [best] = await candidates(board, pool, { scope, among, withHandled: byHand && pool === 'parked', limit: 1 });
  if (best !== undefined) return { kind: 'goal', goal: best };
  if (pool === 'parked') return { kind: 'none', reason: 'Idle: nothing left to recover.', recover: false };

  const reason = await idleReason(board, scope);
  const parked = settings.recovery ? await candidates(board, 'parked', { scope, among, limit: 1 }) : [];
  return { kind: 'none', reason, recover: parked.length > 0 };
}
