import { chunks } from '../database/chunks.js';
import type { Board, Schema } from '../schema.js';
import { recordEvent } from './events.js';

export type Mark = Schema['marks'];

/** Stands for the goal in a mark that concerns the whole board. */
export const WHOLE_BOARD = '';

/** Counts one more of the same, or starts again from 1 when the signature has changed. Gives the count. */
export async function mark(board: Board, name: string, goal: string, signature: string): Promise<number> {
  const at = Date.now();
  const { count } = await board
    .insertInto('marks')
    .values({ name, goal, signature, count: 1, at })
    .onConflict((conflict) =>
      conflict.columns(['name', 'goal']).doUpdateSet((row) => ({
        signature,
        at,
        count: row
          .case()
          .when('marks.signature', '=', signature)
          .then(row('marks.count', '+', 1))
          .else(1)
          .end(),
      })),
    )
    .returning('count')
    .executeTakeFirstOrThrow();
  return count;
}

/** Records an event, unless the last of its type for this goal, or for this `key`, had the same signature. */
export async function recordOnce(
  board: Board,
  type: string,
  goal: string | null,
  signature: string,
  detail: object,
  key = goal ?? WHOLE_BOARD,
): Promise<void> {
  await board.transaction().execute(async (trx) => {
    if ((await mark(trx, type, key, signature)) === 1) await recordEvent(trx, type, goal, detail);
  });
}

/** By goal. */
export async function readMarks(board: Board, name: string, goals: string[]): Promise<Map<string, Mark>> {
  const marks = new Map<string, Mark>();
  for (const part of chunks(goals)) {
    const rows = await board
      .selectFrom('marks')
      .selectAll()
      .where('name', '=', name)
      .where('goal', 'in', part)
      .execute();
    for (const row of rows) marks.set(row.goal, row);
  }
  return marks;
}

/** The seconds since the whole board last got this mark. */
export async function sinceMarked(board: Board, name: string): Promise<number> {
  return (Date.now() - ((await readMarks(board, name, [WHOLE_BOARD])).get(WHOLE_BOARD)?.at ?? 0)) / 1000;
}

export async function clearMarks(board: Board, goal: string): Promise<void> {
  await board.deleteFrom('marks').where('goal', '=', goal).execute();
}
