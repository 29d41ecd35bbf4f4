import type { CycleOutcome } from '../core/cycle.js';
import { Result } from '../core/result.js';
import { recordEvent } from './events.js';
import type { Board, Goal, Task } from './schema.js';
import { readGoal } from './selection.js';
import { moveTask, readTask } from './tasks.js';

/** Saves a result and puts its task in review, in the caller's transaction, so that neither happens alone. */
export async function saveResult(trx: Board, task: Task, result: Result): Promise<void> {
  await trx
    .insertInto('results')
    .values({ run_id: result.run.id, goal: result.goal, saved_at: Date.now(), body: JSON.stringify(result) })
    .execute();
  await recordEvent(trx, 'result:saved', task.goal, { finding: result.finding.kind, run: result.run.id });
  await moveTask(trx, task, 'in-review', 'cycle', { stuck: result.stuck ?? null, context: result.context });
}

/** Bounds one commit's size and time. */
const BATCH = 200;

/** The oldest results that wait to land. A paused task's result goes on waiting. */
export async function waitingResults(board: Board): Promise<Result[]> {
  const rows = await board
    .selectFrom('results')
    .innerJoin('tasks', 'tasks.goal', 'results.goal')
    .select('body')
    .where('state', '=', 'in-review')
    .orderBy('saved_at')
    .limit(BATCH)
    .execute();
  return rows.map((row) => Result.parse(JSON.parse(row.body)));
}

function landedOutcome({ finding }: Result, goal: Goal | undefined): CycleOutcome {
  if (!goal) return 'released';
  if (finding.kind === 'failed') return 'demoted';
  if (finding.kind === 'decomposed') return goal.status === 'blocked' ? 'decomposed' : 'released';
  return goal.outcome === 'open' || goal.outcome === 'skipped' ? 'released' : goal.outcome;
}

/** Ends the passages of results that git now holds, and the board has indexed. */
export async function finishResults(board: Board, results: Result[]): Promise<void> {
  await board.transaction().execute(async (trx) => {
    for (const result of results) {
      const { goal: id, run } = result;
      const removed = await trx.deleteFrom('results').where('run_id', '=', run.id).returning('goal').execute();
      if (removed.length === 0) continue;
      await trx.deleteFrom('attempts').where('run_id', '=', run.id).execute();
      const [task, goal] = [await readTask(trx, id), await readGoal(trx, id)];
      const settled = goal?.outcome === 'proved' || goal?.outcome === 'refuted';
      if (settled) await trx.deleteFrom('notes').where('goal', '=', id).execute();
      if (task?.state === 'in-review') await moveTask(trx, task, settled ? 'done' : 'todo', 'git', { run_id: null });
      else
        await trx
          .updateTable('tasks')
          .set({ run_id: null })
          .where('goal', '=', id)
          .where('run_id', '=', run.id)
          .execute();
      const detail = {
        outcome: landedOutcome(result, goal),
        run: run.id,
        prover: run.provider,
        seconds: run.solveSeconds,
      };
      await recordEvent(trx, 'result:landed', id, { ...detail, lesson: run.lesson });
    }
  });
}

/** How a goal's latest landed result turned out. */
export async function lastOutcome(board: Board, goal: string): Promise<CycleOutcome | undefined> {
  const row = await board
    .selectFrom('events')
    .select('detail')
    .where('goal', '=', goal)
    .where('type', '=', 'result:landed')
    .orderBy('id', 'desc')
    .limit(1)
    .executeTakeFirst();
  return row && (JSON.parse(row.detail) as { outcome: CycleOutcome }).outcome;
}
