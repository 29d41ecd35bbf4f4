import type { Board } from '../schema.js';

/** A prover's memory of one goal. A value is seen only under the scope that it was written in. */
export async function readNote(board: Board, goal: string, scope: string, key: string): Promise<unknown> {
  const row = await board
    .selectFrom('notes')
    .selectAll()
    .where('goal', '=', goal)
    .where('key', '=', key)
    .executeTakeFirst();
  return row?.scope === scope ? JSON.parse(row.value) : undefined;
}

export async function writeNote(board: Board, goal: string, scope: string, key: string, note: unknown): Promise<void> {
  const value = JSON.stringify(note ?? null);
  await board
    .insertInto('notes')
    .values({ goal, scope, key, value })
    .onConflict((conflict) => conflict.columns(['goal', 'key']).doUpdateSet({ scope, value }))
    .execute();
}
