import { VIABILITY_FLOOR } from '../../core/cycle/affinity.js';
import { IN_FLIGHT } from '../../core/cycle/lifecycle.js';
import type { Board } from '../schema.js';
import { inScope } from './selection.js';

/** Why no viable goal can be claimed: others have them all, or there is none. */
export async function idleReason(board: Board, scope: string): Promise<string> {
  const claimed = board.selectFrom('tasks').select('goal').where('state', 'in', IN_FLIGHT);
  const held = board.selectFrom('foreign_holds').select('goal').where('until', '>', Date.now());
  const { count } = await board
    .selectFrom('goals')
    .select(({ fn }) => fn.countAll<number>().as('count'))
    .where('id', 'in', claimed.union(held))
    .where('workable', '=', 1)
    .where('affinity', '>=', VIABILITY_FLOOR)
    .where((goals) => inScope(goals, scope))
    .executeTakeFirstOrThrow();
  return count > 0
    ? `Idle: ${count} viable ${count === 1 ? 'goal' : 'goals'} in flight.`
    : 'Idle: nothing left to try.';
}
