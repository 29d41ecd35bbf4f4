import type { SpentStep } from '../board/tasks/attempts.js';
import { recordEvent } from '../board/history/events.js';
import { deferredBy } from '../board/spending/deferred.js';
import type { Step, Ticket } from '../core/cycle/cycle.js';
import type { Rung } from '../core/cycle/ladder.js';
import type { Outcome } from '../provers/prover.js';
import { prepare } from './assignment.js';
import { conclude, keepFailure } from './conclude.js';
import { working, type Held } from './holding.js';
import { release } from './release.js';
import type { Services } from './services.js';

export interface AttemptRequest {
  ticket: Ticket;
  rung: Rung;
  /** Its place on the ladder, from 1. */
  number: number;
}

export function actOn(held: Held, outcome: Outcome, step: SpentStep): Promise<Step> {
  switch (outcome.kind) {
    case 'proved':
      return conclude(held, { kind: 'proved', proof: outcome.proof, restsOn: outcome.verdict.restsOn }, step);
    case 'refuted':
      return conclude(held, { kind: 'refuted', refutation: outcome.refutation }, step);
    case 'failed':
      return keepFailure(held, { ...step, failure: outcome.failure });
    case 'deferred':
      return release(held.services, {
        ticket: held.ticket,
        reason: outcome.reason,
        as: 'passed',
        heldBy: deferredBy(outcome.metCaps),
      });
  }
}

/** One rung of the ladder. A rejected proof is an answer; only infrastructure throws. */
export function attempt(services: Services, { ticket, rung, number }: AttemptRequest): Promise<Step> {
  return working(services, ticket, async (held, opened) => {
    const prepared = await prepare(held, opened, `attempt-${number}`, rung);
    if (!prepared) return { kind: 'failed' };
    await recordEvent(services.project.board, 'step:started', ticket.goal, { step: `${rung.prover}, ${rung.effort}` });
    const outcome = await prepared.prover.attempt(prepared.assignment);
    return actOn(held, outcome, prepared.spent(outcome.spent));
  });
}
