import type { Failure } from '../../core/goal/failure.js';
import type { Board } from '../schema.js';

/** A step that found nothing. It is kept until its passage lands, so that no retry or later claim repeats it. */
export interface SpentStep {
  /** Names the step, its prover and the text that it worked on. */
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

export async function stepsOf(board: Board, runId: string): Promise<SpentStep[]> {
  const rows = await board
    .selectFrom('attempts')
    .select('body')
    .where('run_id', '=', runId)
    .orderBy('at')
    .orderBy('step')
    .execute();
  return rows.map((row) => JSON.parse(row.body) as SpentStep);
}

/** False when the step was there already. */
export async function saveStep(trx: Board, goal: string, runId: string, step: SpentStep): Promise<boolean> {
  const saved = await trx
    .insertInto('attempts')
    .values({ run_id: runId, step: step.step, goal, at: Date.now(), body: JSON.stringify(step) })
    .onConflict((conflict) => conflict.doNothing())
    .returning('step')
    .execute();
  return saved.length > 0;
}
