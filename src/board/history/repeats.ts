import { chunks } from '../database/chunks.js';
import type { Board, Schema } from '../schema.js';
import { recordEvent } from './events.js';

export type Repeat = Schema['marks'];

/** Takes the place of a goal's id in a count that concerns the whole board. */
export const WHOLE_BOARD = '';

/** Counts how many times in a row `name` has happened to a goal with this signature. Another signature starts again at 1. */
export async function countRepeat(board: Board, name: string, goal: string, signature: string): Promise<number> {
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
    if ((await countRepeat(trx, type, key, signature)) === 1) await recordEvent(trx, type, goal, detail);
  });
}

/** These goals' counts, by goal. */
export async function readRepeats(board: Board, name: string, goals: string[]): Promise<Map<string, Repeat>> {
  const repeats = new Map<string, Repeat>();
  for (const part of chunks(goals)) {
    const rows = await board
      .selectFrom('marks')
      .selectAll()
      .where('name', '=', name)
      .where('goal', 'in', part)
      .execute();
    for (const row of rows) repeats.set(row.goal, row);
  }
  return repeats;
}

/** The seconds since `name` was last counted for the whole board. */
export async function secondsSinceCounted(board: Board, name: string): Promise<number> {
  return (Date.now() - ((await readRepeats(board, name, [WHOLE_BOARD])).get(WHOLE_BOARD)?.at ?? 0)) / 1000;
}

export async function clearRepeats(board: Board, goal: string): Promise<void> {
  await board.deleteFrom('marks').where('goal', '=', goal).execute();
}
