import type { Board, Schema } from './schema.js';

export type Review = Schema['reviews'];

/** The goals in review whose pull request is open. They hold no cycle, and no run waits for them. */
export async function awaitingMerge(board: Board): Promise<string[]> {
  const rows = await board
    .selectFrom('reviews')
    .innerJoin('tasks', 'tasks.run_id', 'reviews.run_id')
    .select('tasks.goal')
    .where('tasks.state', '=', 'in-review')
    .where((review) => review('pull', 'is not', null).or('reviews.state', '!=', 'open'))
    .execute();
  return rows.map((row) => row.goal);
}
