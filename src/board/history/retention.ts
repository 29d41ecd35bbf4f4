import { IN_FLIGHT } from '../../core/cycle/lifecycle.js';
import { lastEventId } from './events.js';
import { ModelCalls } from '../spending/tokens.js';
import { WHOLE_BOARD } from './repeats.js';
import type { Board } from '../schema.js';

/** Drops what nothing will read again, and the oldest events and replies over their limits. */
export async function pruneBoard(board: Board, keptEvents: number): Promise<void> {
  await board
    .deleteFrom('events')
    .where('id', '<=', (await lastEventId(board)) - keptEvents)
    .execute();
  await new ModelCalls(board).prune();

  const over = board.selectFrom('goals').select('id').where('outcome', 'in', ['proved', 'refuted']);
  const known = board.selectFrom('goals').select('id');
  for (const table of ['notes', 'attempts', 'marks'] as const) {
    await board
      .deleteFrom(table)
      .where('goal', '!=', WHOLE_BOARD)
      .where(({ or, eb, not, exists }) =>
        or([
          exists(over.where('id', '=', eb.ref(`${table}.goal`))),
          not(exists(known.where('id', '=', eb.ref(`${table}.goal`)))),
        ]),
      )
      .where('goal', 'not in', board.selectFrom('tasks').select('goal').where('state', 'in', IN_FLIGHT))
      .execute();
  }
  await board
    .deleteFrom('tasks')
    .where('state', 'in', ['todo', 'done'])
    .where(({ eb, not, exists }) => not(exists(known.where('id', '=', eb.ref('tasks.goal')))))
    .execute();
}
