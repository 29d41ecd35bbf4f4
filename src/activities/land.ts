import { lastOutcome } from '../board/results.js';
import { readTask } from '../board/tasks.js';
import type { CycleOutcome, Ticket } from '../core/cycle.js';
import type { Services } from './services.js';

/** Has the single writer commit the cycle's saved result, with any others that wait, and says how it turned out. */
export async function land({ project, landSaved }: Services, ticket: Ticket): Promise<CycleOutcome> {
  if (ticket.project !== project.id) return 'released';
  await landSaved();
  if ((await readTask(project.board, ticket.goal))?.state === 'paused') return 'released';
  return (await lastOutcome(project.board, ticket.goal)) ?? 'released';
}

/** Lands the results whose cycles ended before they could. */
export function landWaiting({ landSaved }: Services): Promise<number> {
  return landSaved();
}
