import { lastOutcome, waitingRuns } from '../board/tasks/results.js';
import { readTask } from '../board/tasks/tasks.js';
import type { CycleOutcome, Ticket } from '../core/cycle/cycle.js';
import { InfrastructureError } from '../core/errors.js';
import { Unlandable } from '../layout/landing.js';
import type { Services } from './services.js';

/** Has the single writer commit the cycle's saved result, with any others that wait, and says how it turned out. */
export async function land({ project, landSaved }: Services, ticket: Ticket): Promise<CycleOutcome> {
  if (ticket.project !== project.id) return 'released';
  const { board } = project;
  const fault = await landSaved().then(
    () => undefined,
    (error: Error) => error,
  );
  const task = await readTask(board, ticket.goal);
  if (task?.state === 'paused') return 'released';
  // A fault with another result is not this cycle's.
  if (task?.state !== 'in-review' || task.token !== ticket.token)
    return (await lastOutcome(board, ticket.goal)) ?? 'released';
  // Sweeps see to a result that is at fault itself. To fail its cycle would count towards stopping the swarm.
  if (fault instanceof Unlandable || !(await waitingRuns(board)).includes(task.run_id!)) return 'in-review';
  throw fault ?? new InfrastructureError(`The result for ${ticket.goal} is saved, and has not landed yet.`);
}

/** Lands the results whose cycles ended before they could. */
export function landWaiting({ landSaved }: Services): Promise<number> {
  return landSaved();
}
