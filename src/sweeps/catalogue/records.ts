import { parentsToReopen } from '../../board/goals/selection.js';
import type { Task } from '../../board/schema.js';
import { moveTask } from '../../board/tasks/tasks.js';
import { backEdges } from '../../core/cycle/backEdges.js';
import { reopenParents } from '../../layout/landing.js';
import { NONE, type Fields } from '../../records/aisp.js';
import { editGoal } from '../../records/goals.js';
import { chore, type Anomaly, type RepairSweep, type SweepPass } from '../sweep.js';

export const unblockParents: RepairSweep = {
  stages: ['unblock-parents'],
  kind: 'repair',
  find: async ({ project }) =>
    (await parentsToReopen(project.board)).map((goal) => ({
      goal,
      reason: 'Its split is over, and it was still blocked.',
    })),
  act: ({ project }) => reopenParents(project),
};

/** What to set in a goal's record, or else the task to finish. */
type Disagreement = { goal: string; reason: string; fields?: Fields; task?: Task };

async function disagreements({ project: { board, store }, dryRun }: SweepPass): Promise<Disagreement[]> {
  if (!dryRun) await store.catchUp();
  const goals = board.selectFrom('goals').where('present', '=', 1);
  const unmarked = await goals
    .innerJoin('facts', (join) => join.on('facts.kind', '=', 'proved').onRef('facts.goal', '=', 'goals.id'))
    .select(['id', 'path'])
    .where('status', 'in', ['open', 'blocked'])
    .where('outcome', '=', 'proved')
    .where('path', 'like', 'library/%')
    .execute();
  const unindexed = await goals.select('id').where('status', '=', 'proved').where('outcome', '=', 'open').execute();
  const unfinished = await goals
    .innerJoin('tasks', 'tasks.goal', 'goals.id')
    .selectAll('tasks')
    .where('state', 'in', ['todo', 'paused', 'failed'])
    .where('outcome', 'in', ['proved', 'refuted'])
    .execute();
  return [
    ...unmarked.map(({ id, path }) => ({
      goal: id,
      reason: 'An index record names it, and its own record did not say proved.',
      fields: { status: 'proved', sha: /[0-9a-f]{64}/.exec(path)?.[0] },
    })),
    ...unindexed.map(({ id }) => ({
      goal: id,
      reason: 'Its record said proved, and no index record names it.',
      fields: { status: 'open', sha: NONE },
    })),
    ...unfinished.map((task) => ({
      goal: task.goal,
      reason: `It is settled in git, and its task was ${task.state}.`,
      task,
    })),
  ];
}

export const doneIntegrity: RepairSweep<Disagreement> = {
  ...chore('done-integrity'),
  kind: 'repair',
  find: disagreements,
  async act({ project: { board, store } }, found) {
    for (const { task } of found) {
      if (task) await board.transaction().execute((trx) => moveTask(trx, task, 'done', 'git', { reason: null }));
    }
    const edits = found.filter(({ fields }) => fields);
    if (edits.length === 0) return;
    await store.write('Make goal records agree with the index', async (draft) => {
      for (const { goal, fields } of edits) {
        // A proof may have landed, or been taken back, since `find` ran.
        const indexed = await board
          .selectFrom('facts')
          .select('path')
          .where('kind', '=', 'proved')
          .where('goal', '=', goal)
          .executeTakeFirst();
        if ((indexed !== undefined) === (fields!.status === 'proved')) await editGoal(draft, goal, () => fields!);
      }
    });
  },
};

export const dependencyRepair: RepairSweep<Anomaly & { goal: string; other: string }> = {
  ...chore('dependency-repair'),
  kind: 'repair',
  async find({ project }) {
    const edges = await project.board
      .selectFrom('edges')
      .innerJoin('goals', 'goals.id', 'edges.goal')
      .select(['goal', 'other'])
      .where('kind', '=', 'dep')
      .where('outcome', 'in', ['open', 'conditional'])
      .orderBy('goal')
      .orderBy('other')
      .execute();
    return backEdges(edges).map((edge) => ({ ...edge, reason: `Its dependency on ${edge.other} closes a cycle.` }));
  },
  act: ({ project }, found) =>
    project.store.write('Drop dependencies that close a cycle', async (draft) => {
      for (const { goal, other } of found) {
        await editGoal(draft, goal, ({ deps }) => ({ deps: `⟨${deps.filter((dep) => dep !== other).join(',')}⟩` }));
      }
    }),
};
