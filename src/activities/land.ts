import { lastOutcome, waitingRuns } from '../board/results.js';
import { readTask } from '../board/tasks.js';
import type { CycleOutcome, Ticket } from '../core/cycle.js';
import { InfrastructureError } from '../core/errors.js';
import type { Services } from './services.js';

/** Has the single writer commit the cycle's saved result, with any others that wait, and says how it turned out. */
export async function land({ project, landSaved }: Services, ticket: Ticket): Promise<CycleOutcome> {
  if (ticket.project !== project.id) return 'released';
  await landSaved();
  const task = await readTask(project.board, ticket.goal);
  if (task?.state === 'paused') return 'released';
  if (task?.state !== 'in-review' || task.token !== ticket.token) {
    return (await lastOutcome(project.board, ticket.goal)) ?? 'released';
  }
  if (!(await waitingRuns(project.board)).includes(task.run_id!)) return 'in-review';
  throw new InfrastructureError(
    `The result for ${ticket.goal} is saved, and could not be landed yet. \`unsorry events\` says why.`,
  );
}

/** Lands the results whose cycles ended before they could. */
export function landWaiting({ landSaved }: Services): Promise<number> {
  return landSaved();
}
