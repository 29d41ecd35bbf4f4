import type { Failure } from '../../core/goal/failure.js';
import type { Board } from '../schema.js';

/** One try at a goal. A failed one is stored until the run's result lands, so that no retry or later claim repeats it. */
export interface AttemptRecord {
  /** Names the attempt, its prover and the text that it worked on. */
  step: string;
  prover: string;
  model?: string | undefined;
  effort: string;
  /** CPU seconds of tactic search, and seconds on the clock. */
  spent: number;
  seconds: number;
  context: string;
  extra?: unknown;
  lessons?: number | undefined;
  /** Absent for a search for a split. */
  failure?: Failure;
}

export async function failedAttempts(board: Board, runId: string): Promise<AttemptRecord[]> {
  const rows = await board
    .selectFrom('attempts')
    .select('body')
    .where('run_id', '=', runId)
    .orderBy('at')
    .orderBy('step')
    .execute();
  return rows.map((row) => JSON.parse(row.body) as AttemptRecord);
}

/** False when the attempt was there already. */
export async function saveAttempt(trx: Board, goal: string, runId: string, step: AttemptRecord): Promise<boolean> {
  const saved = await trx
    .insertInto('attempts')
    .values({ run_id: runId, step: step.step, goal, at: Date.now(), body: JSON.stringify(step) })
    .onConflict((conflict) => conflict.doNothing())
    .returning('step')
    .execute();
  return saved.length > 0;
}

/** A prover's memory of one goal. A value is seen only under the scope that it was written in. */
export async function readProverMemory(board: Board, goal: string, scope: string, key: string): Promise<unknown> {
  const row = await board
    .selectFrom('notes')
    .selectAll()
    .where('goal', '=', goal)
    .where('key', '=', key)
    .executeTakeFirst();
  return row?.scope === scope ? JSON.parse(row.value) : undefined;
}

export async function writeProverMemory(
  board: Board,
  goal: string,
  scope: string,
  key: string,
  note: unknown,
): Promise<void> {
  const value = JSON.stringify(note ?? null);
  await board
    .insertInto('notes')
    .values({ goal, scope, key, value })
    .onConflict((conflict) => conflict.columns(['goal', 'key']).doUpdateSet({ scope, value }))
    .execute();
}
