import { resumeTask } from '../../board/tasks/savedWork.js';
import type { Board, GoalRow, Task } from '../../board/schema.js';
import { readGoalRow } from '../../board/goals/selection.js';
import { ensureTask, moveTask } from '../../board/tasks/tasks.js';
import { UsageError } from '../../core/errors.js';
import { resolveGoal } from '../../run/names.js';
import { PERSON } from '../../sweeps/sweep.js';
import { EXIT } from '../process.js';
import type { Terminal } from '../output/terminal.js';
import { withProject } from '../../run/projects.js';

/** Changes one goal's task in a transaction, and prints what `change` says. */
function changeTask(
  terminal: Terminal,
  name: string,
  path: string,
  change: (trx: Board, task: Task, goal: GoalRow | undefined) => Promise<string>,
): Promise<number> {
  return withProject(terminal, path, {}, async (project) => {
    await project.layout.sync();
    const id = await resolveGoal(project, name);
    const said = await project.board
      .transaction()
      .execute(async (trx) => change(trx, await ensureTask(trx, id), await readGoalRow(trx, id)));
    terminal.print(`${said}\n`);
    return EXIT.done;
  });
}

export function pauseCommand(terminal: Terminal, name: string, path: string): Promise<number> {
  return changeTask(terminal, name, path, async (trx, task, goal) => {
    if (task.state === 'done' || goal?.outcome === 'proved' || goal?.outcome === 'refuted') {
      throw new UsageError(`${task.goal} is already ${goal?.outcome}, so there is nothing to pause.`);
    }
    if (task.held_by === PERSON) return `${task.goal} is already paused.`;
    await moveTask(trx, task, 'paused', 'person', { held_by: PERSON, reason: 'A person paused it.' });
    const running = task.owner === null ? '' : ' Its cycle stops, and its progress is kept.';
    return `${task.goal} is paused.${running} To go on: unsorry resume ${task.goal}`;
  });
}

export function resumeCommand(terminal: Terminal, name: string, path: string): Promise<number> {
  return changeTask(terminal, name, path, async (trx, task) => {
    if (task.state !== 'paused' && task.state !== 'failed') return `${task.goal} is not paused: it is ${task.state}.`;
    const resumed = await resumeTask(trx, task, 'person');
    const next =
      resumed?.state === 'in-review' ? 'Its saved result lands with the next sweep.' : 'It can be claimed again.';
    return `${task.goal} is resumed. ${next}`;
  });
}
