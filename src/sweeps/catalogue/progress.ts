import { countRepeat, readRepeats } from '../../board/history/repeats.js';
import type { Board } from '../../board/schema.js';
import { failedAttempts } from '../../board/tasks/attempts.js';
import { quietTasks } from '../../board/tasks/tasks.js';
import type { BackwardMove, BackwardSweep } from '../sweep.js';

/** Bounds the queries of one pass. The tasks that it frees make room for the rest. */
const MAX_EXAMINED = 2000;

const PARTIAL = 'partial-progress-no-task-done';
/** The mark that counts how often one run of a task has gone back to todo with steps finished. */
const RETURNS = 'returns';
const MAX_RETURNS = 3;

/** Tasks in progress that have gone quiet. The stage says how far the cycle got. */
export const stalledCycles: BackwardSweep = {
  stages: ['in-progress-limbo', 'no-progress-no-task-done', PARTIAL],
  kind: 'backward',
  grace: (settings) => settings.progressGraceSeconds,
  async find({ project: { board }, settings }) {
    const tasks = (await quietTasks(board, ['in-progress'], settings.progressGraceSeconds)).slice(0, MAX_EXAMINED);
    const goals = tasks.map(({ goal }) => goal);
    const returns = await readRepeats(board, RETURNS, goals);
    const moves: BackwardMove[] = [];
    for (const task of tasks) {
      const add = (stage: string, to: BackwardMove['to'], reason: string): number =>
        moves.push({ stage, task, to, reason });
      const before = returns.get(task.goal);
      if (task.worktree === null) add('in-progress-limbo', 'todo', 'It was claimed, and no step has begun.');
      else if ((await failedAttempts(board, task.run_id ?? '')).length === 0)
        add('no-progress-no-task-done', 'todo', 'Its cycle went quiet in its first step.');
      else if (before?.signature === task.run_id && before.count >= MAX_RETURNS)
        add(PARTIAL, 'paused', `Its cycle went quiet part-way, as ${before.count} before it did.`);
      else add(PARTIAL, 'todo', 'Its cycle went quiet part-way, and its finished steps are kept.');
    }
    return moves;
  },
  onMove: async (trx, task, { stage }) => stage === PARTIAL && countRepeat(trx, RETURNS, task.goal, task.run_id ?? ''),
};

/** Whether an unproved goal depends on this one, or was split into it. */
async function isAwaited(board: Board, goal: string): Promise<boolean> {
  const waiter = await board
    .selectFrom('edges')
    .innerJoin('goals', 'goals.id', 'edges.goal')
    .select('id')
    .where('other', '=', goal)
    .where('present', '=', 1)
    .where('outcome', 'in', ['open', 'conditional'])
    .limit(1)
    .executeTakeFirst();
  return waiter !== undefined;
}

/** Gives another chance to a task that `stalledCycles` paused, if other goals need it. */
export const pausedDependencies: BackwardSweep = {
  stages: ['auto-rebound-scope-decay'],
  kind: 'backward',
  grace: (settings) => settings.decaySeconds,
  async find({ project: { board }, settings }) {
    const found: BackwardMove[] = [];
    for (const task of await quietTasks(board, ['paused'], settings.decaySeconds)) {
      if (task.held_by !== PARTIAL || !(await isAwaited(board, task.goal))) continue;
      found.push({ task, to: 'todo', reason: 'A sweep paused it, and other goals wait on it.' });
    }
    return found;
  },
};
