import { pruneBoard } from '../../board/history/retention.js';
import { checkBoard } from '../../board/database/sqlite.js';
import { quietTasks } from '../../board/tasks/tasks.js';
import { chore, isOverdue, type AnnotationSweep, type TidySweep } from '../sweep.js';

export const surfaceWaiting: AnnotationSweep = {
  stages: ['surface-waiting'],
  kind: 'annotation',
  async find({ project: { board }, settings }) {
    const long = await quietTasks(board, ['in-review', 'paused', 'failed'], settings.waitingSeconds);
    const blocked = await board
      .selectFrom('edges')
      .innerJoin('goals', 'goals.id', 'edges.goal')
      .select(['id', 'other'])
      .where('other', 'in', board.selectFrom('tasks').select('goal').where('state', 'in', ['paused', 'failed']))
      .where('outcome', 'in', ['open', 'conditional'])
      .orderBy('other')
      .execute();
    // One reason for each goal: with two, each would replace the other, and be recorded on every pass.
    const reasons = new Map([
      ...blocked.map(({ id, other }) => [id, `It waits on ${other}, which is paused or failed.`] as const),
      ...long.map(
        ({ goal, state, clock }) => [goal, `It has been ${state} since ${new Date(clock).toISOString()}.`] as const,
      ),
    ]);
    return [...reasons].map(([goal, reason]) => ({ goal, reason }));
  },
};

export const boardIntegrity: AnnotationSweep = {
  ...chore('board-integrity'),
  kind: 'annotation',
  // Damage is thrown as an error, as it is from any query, and the command then rebuilds the board.
  find: ({ project }) => checkBoard(project.board).then(() => []),
};

export const retention: TidySweep = {
  stages: ['retention'],
  kind: 'tidy',
  due: (pass) => isOverdue(pass, 'retention'),
  act: ({ project, settings }) => pruneBoard(project.board, settings.keptEvents),
};
