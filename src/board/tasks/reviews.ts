import type { SelectQueryBuilder } from 'kysely';
import type { Board, Schema } from '../schema.js';

export type Review = Schema['reviews'];

/** The runs that landing has no more to do for: their pull request is open, or their branch waits for a sweep. */
export function proposedRuns(board: Board): SelectQueryBuilder<Schema, 'reviews', { run_id: string | null }> {
  return board
    .selectFrom('reviews')
    .select('run_id')
    .where('run_id', 'is not', null)
    .where('state', '!=', 'declined')
    .where((review) => review('pull', 'is not', null).or('state', '!=', 'open'));
}

/** The goals in review whose pull request is open. They hold no cycle, and no run waits for them. */
export async function awaitingMerge(board: Board): Promise<string[]> {
  const rows = await board
    .selectFrom('tasks')
    .select('goal')
    .where('state', '=', 'in-review')
    .where('run_id', 'in', proposedRuns(board))
    .execute();
  return rows.map((row) => row.goal);
}

export async function readReview(board: Board, branch: string): Promise<Review | undefined> {
  return board.selectFrom('reviews').selectAll().where('branch', '=', branch).executeTakeFirst();
}

/** Each with whether its result is still saved. Without one, a task's branch has served its purpose. */
export async function allReviews(board: Board): Promise<(Review & { saved: boolean })[]> {
  const rows = await board
    .selectFrom('reviews')
    .leftJoin('results', 'results.run_id', 'reviews.run_id')
    .selectAll('reviews')
    .select('saved_at')
    .orderBy('branch')
    .execute();
  return rows.map(({ saved_at, ...review }) => ({ ...review, saved: saved_at !== null }));
}

export async function saveReview(board: Board, { branch, run_id, goal, tip, pull, state }: Review): Promise<Review> {
  const row = { run_id, goal, tip, pull, state };
  await board
    .insertInto('reviews')
    .values({ branch, ...row })
    .onConflict((conflict) => conflict.column('branch').doUpdateSet(row))
    .execute();
  return { branch, ...row };
}

export async function forgetReview(board: Board, branch: string): Promise<void> {
  await board.deleteFrom('reviews').where('branch', '=', branch).execute();
}
