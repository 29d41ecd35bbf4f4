import { candidates } from '../board/selection.js';
import { tasksInFlight } from '../board/tasks.js';
import type { Selection, SelectRequest } from '../core/cycle.js';
import type { Services } from './services.js';

/** Chooses a goal from one pool. Changes nothing. */
export async function select({ project, settings }: Services, request: SelectRequest): Promise<Selection> {
  const { board, scope } = project;
  const { pool, goal, offered, byHand } = request;
  if (goal !== undefined) return { kind: 'goal', goal };
  const among = offered === undefined ? undefined : [offered];
  const [best] = await candidates(board, pool, { scope, among, withHandled: byHand && pool === 'parked', limit: 1 });
  if (best !== undefined) return { kind: 'goal', goal: best };
  if (pool === 'parked') return { kind: 'none', reason: 'Nothing is left: no parked goal is due.', recover: false };

  const inFlight = (await tasksInFlight(board)).length;
  const reason =
    inFlight > 0 ? `No goal is free: ${inFlight} viable goals in flight.` : 'Nothing is left: no goal is viable.';
  const parked = settings.recovery ? await candidates(board, 'parked', { scope, among, limit: 1 }) : [];
  return { kind: 'none', reason, recover: parked.length > 0 };
}
