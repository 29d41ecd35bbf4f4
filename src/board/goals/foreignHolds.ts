import { chunks } from '../database/chunks.js';
import type { Board, Schema } from '../schema.js';

type Row = Schema['foreign_holds'];
export type Hold = Omit<Row, 'source'>;

/** The `until` of a hold that lasts as long as its branch does. */
export const WHILE_IT_EXISTS = Number.MAX_SAFE_INTEGER;

/** The outside agent that is working on this goal now, if any. */
export async function foreignHolder(board: Board, goal: string): Promise<string | undefined> {
  const row = await board
    .selectFrom('foreign_holds')
    .select('holder')
    .where('goal', '=', goal)
    .where('until', '>', Date.now())
    .executeTakeFirst();
  return row?.holder;
}

/** Makes these the holds of one source. It writes only what differs, and so nothing when nothing has changed. */
export async function replaceHolds(board: Board, source: Row['source'], holds: Hold[]): Promise<void> {
  const longest = new Map(holds.toSorted((a, b) => a.until - b.until).map((hold) => [hold.goal, hold]));
  const gone: string[] = [];
  for (const row of await board.selectFrom('foreign_holds').selectAll().where('source', '=', source).execute()) {
    const hold = longest.get(row.goal);
    if (hold?.holder === row.holder && hold.until === row.until) longest.delete(row.goal);
    else gone.push(row.goal);
  }
  if (gone.length + longest.size === 0) return;
  await board.transaction().execute(async (trx) => {
    for (const part of chunks(gone)) {
      await trx.deleteFrom('foreign_holds').where('source', '=', source).where('goal', 'in', part).execute();
    }
    for (const part of chunks([...longest.values()])) {
      await trx
        .insertInto('foreign_holds')
        .values(part.map(({ goal, holder, until }) => ({ goal, source, holder, until })))
        .onConflict((conflict) => conflict.doNothing())
        .execute();
    }
  });
}
