import { stepsOf } from '../../board/tasks/attempts.js';
import { mark, readMarks } from '../../board/history/marks.js';
import type { Board, Task } from '../../board/schema.js';
import { quietTasks } from '../../board/tasks/tasks.js';
import type { Settings } from '../../core/settings/index.js';
import type { BackwardFinding, BackwardSweep, Pass } from '../sweep.js';

const grace = (settings: Settings): number => settings.progressGraceSeconds;

/** Bounds the queries of one pass. The tasks that it frees make room for the rest. */
const MAX_EXAMINED = 2000;

/** The quiet tasks in progress, each with the number of steps that its passage has finished. */
async function stalled({ project: { board }, settings }: Pass): Promise<{ task: Task; steps: number }[]> {
  const found = [];
  for (const task of (await quietTasks(board, ['in-progress'], grace(settings))).slice(0, MAX_EXAMINED)) {
    found.push({ task, steps: (await stepsOf(board, task.run_id ?? '')).length });
  }
  return found;
}

export const inProgressLimbo: BackwardSweep = {
  stage: 'in-progress-limbo',
  direction: 'backward',
  grace,
  find: async (pass) =>
    (await stalled(pass))
      .filter(({ task }) => task.worktree === null)
      .map(({ task }) => ({ task, to: 'todo', reason: 'It was claimed, and no step has begun.' })),
};

export const noProgress: BackwardSweep = {
  stage: 'no-progress-no-task-done',
  direction: 'backward',
  grace,
  find: async (pass) =>
    (await stalled(pass))
      .filter(({ task, steps }) => task.worktree !== null && steps === 0)
      .map(({ task }) => ({ task, to: 'todo', reason: 'Its cycle went quiet in its first step.' })),
};

const RETURNS = 'returns';
const MAX_RETURNS = 3;

export const partialProgress: BackwardSweep = {
  stage: 'partial-progress-no-task-done',
  direction: 'backward',
  grace,
  async find(pass) {
    const found = (await stalled(pass)).filter(({ task, steps }) => task.worktree !== null && steps > 0);
    const goals = found.map(({ task }) => task.goal);
    const returns = await readMarks(pass.project.board, RETURNS, goals);
    return found.map(({ task }): BackwardFinding => {
      const before = returns.get(task.goal);
      return before?.signature === task.run_id && before.count >= MAX_RETURNS
        ? { task, to: 'paused', reason: `Its cycle went quiet part-way, as ${before.count} before it did.` }
        : { task, to: 'todo', reason: 'Its cycle went quiet part-way, and its finished steps are kept.' };
    });
  },
  alongside: (trx, task) => mark(trx, RETURNS, task.goal, task.run_id ?? ''),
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

export const scopeDecay: BackwardSweep = {
  stage: 'auto-rebound-scope-decay',
  direction: 'backward',
  grace: (settings) => settings.decaySeconds,
  async find({ project: { board }, settings }) {
    const found: BackwardFinding[] = [];
    for (const task of await quietTasks(board, ['paused'], settings.decaySeconds)) {
      if (task.held_by !== partialProgress.stage || !(await isAwaited(board, task.goal))) continue;
      found.push({ task, to: 'todo', reason: 'A sweep paused it, and other goals wait on it.' });
    }
    return found;
  },
};
