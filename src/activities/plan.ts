import { candidates } from '../board/selection.js';
import { tasksInFlight } from '../board/tasks.js';
import { liveWorkers } from '../board/workers.js';
import type { Plan, PlanRequest } from '../core/cycle.js';
import type { Services } from './services.js';

/** Tells the swarm how many cycles it may start, and on which goals. Changes nothing. */
export async function plan({ project, settings }: Services, { running, except, only }: PlanRequest): Promise<Plan> {
  const { board, scope } = project;
  const inFlight = (await tasksInFlight(board)).map((task) => task.goal);
  const slots = (await liveWorkers(board, settings.leaseSeconds)).reduce((sum, worker) => sum + worker.slots, 0);
  const free = Math.max(0, Math.max(1, slots) - new Set([...running, ...inFlight]).size);
  const answer = (offers: string[]): Plan => ({ free, offers: offers.slice(0, free), inFlight: inFlight.length });
  if (free === 0) return answer([]);

  // A running cycle may not have claimed its goal yet. Until it has, that goal still counts as viable work.
  const query = { scope, under: only, except, limit: free + running.length };
  const viable = await candidates(board, 'viable', query);
  const pool = viable.length > 0 || !settings.recovery ? viable : await candidates(board, 'parked', query);
  return answer(pool.filter((goal) => !running.includes(goal)));
}
