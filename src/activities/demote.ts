import type { Step, Ticket } from '../core/cycle/cycle.js';
import { conclude } from './conclude.js';
import { holding } from './holding.js';
import type { Services } from './services.js';

/** Saves the failure of a spent ladder. The goal loses its affinity, and gains its lesson, when that lands. */
export function demote(services: Services, ticket: Ticket): Promise<Step> {
  return holding(services, ticket, (held) => conclude(held, { kind: 'failed' }));
}
