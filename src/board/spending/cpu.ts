import type { SearchTotals } from '../../core/cycle/allowance.js';
import { inScope } from '../goals/selection.js';
import type { Board, GoalRow } from '../schema.js';
import { goalsInFlight } from '../tasks/tasks.js';

/**
 * The CPU seconds that a goal may use, of the one budget that a goal and all its sub-lemmas share. What is left is divided among
 * those still to be tried, so that an impossible sub-lemma cannot starve an easy one.
 */
export async function budgetFor(trx: Board, goal: GoalRow, whole: number): Promise<number> {
  const spent = await trx.selectFrom('spending').select('seconds').where('root', '=', goal.root).executeTakeFirst();
  const left = Math.max(0, whole - (spent?.seconds ?? 0));
  if (goal.parent === null) return left;
  const family = await trx
    .selectFrom('goals')
    .leftJoin('tasks', 'tasks.goal', 'goals.id')
    .select(['id', 'workable', 'handled', 'state'])
    .where('root', '=', goal.root)
    .execute();
  const others = family.filter(
    (one) => one.id !== goal.id && one.workable && (!one.handled || one.state === 'in-progress'),
  );
  return left / (others.length + 1);
}

export async function chargeSeconds(trx: Board, goal: string, seconds: number): Promise<void> {
  const root = trx.selectFrom('goals').select('root').where('id', '=', goal);
  await trx
    .insertInto('spending')
    .values((eb) => ({ root: eb.fn.coalesce(root, eb.val(goal)), seconds }))
    .onConflict((conflict) =>
      conflict.column('root').doUpdateSet((row) => ({ seconds: row('spending.seconds', '+', seconds) })),
    )
    .execute();
}

export async function resetSeconds(board: Board, root: string): Promise<void> {
  await board.deleteFrom('spending').where('root', '=', root).execute();
}

/** The goals in scope that this session has searched, or has yet to. */
export async function searchTotals(board: Board, scope: string): Promise<SearchTotals> {
  const roots = board
    .selectFrom('goals')
    .select('root')
    .distinct()
    .where('workable', '=', 1)
    .where((goals) => goals('handled', '=', 0).or('id', 'in', goalsInFlight(board)))
    .where((goals) => inScope(goals, scope));
  const { unfinished } = await board
    .selectFrom(roots.as('roots'))
    .select(({ fn }) => fn.countAll<number>().as('unfinished'))
    .executeTakeFirstOrThrow();
  const { finished, spent } = await board
    .selectFrom('spending')
    .select(({ fn }) => [
      fn.countAll<number>().filterWhere('root', 'not in', roots).as('finished'),
      fn.sum<number | null>('seconds').filterWhere('root', 'in', roots).as('spent'),
    ])
    .executeTakeFirstOrThrow();
  return { finished, unfinished, spent: spent ?? 0 };
}
