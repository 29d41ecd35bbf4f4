import type { SpentStep } from '../board/tasks/attempts.js';
import { recordEvent } from '../board/history/events.js';
import { deferredBy } from '../board/spending/deferred.js';
import type { Step, Ticket } from '../core/cycle/cycle.js';
import { TACTICS, type Rung } from '../core/cycle/ladder.js';
import { stubReason } from '../core/goal/declaration.js';
import type { Opened } from '../layout/layout.js';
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

/** The CPU seconds of tactic search for a claim about a stub. */
const QUICK_TRY_SECONDS = 1;

/**
 * A claim about a definition that is still `sorry` can follow only from what is stated about it. It gets one short
 * search. Failing that, it is given back with the reason, so it is not split, demoted or sent to a model.
 */
async function quickTry(held: Held, opened: Opened, stubs: string[]): Promise<Step> {
  const upTo = Math.min(QUICK_TRY_SECONDS, held.services.settings.budget);
  const prepared = await prepare(held, opened, 'quick-try', { prover: TACTICS, effort: 'high', upTo });
  const outcome = await prepared?.prover.attempt(prepared.assignment);
  if (outcome && outcome.kind !== 'failed') return actOn(held, outcome, prepared!.spent(outcome.spent));
  held.signal.throwIfAborted();
  return release(held.services, { ticket: held.ticket, reason: stubReason(stubs), as: 'passed', heldBy: deferredBy() });
}

/** One rung of the ladder. A rejected proof is an answer; only infrastructure throws. */
export function attempt(services: Services, { ticket, rung, number }: AttemptRequest): Promise<Step> {
  return working(services, ticket, async (held, opened) => {
    const { stubs } = opened.piece.target;
    if (stubs) return quickTry(held, opened, stubs);
    const prepared = await prepare(held, opened, `attempt-${number}`, rung);
    if (!prepared) return { kind: 'failed' };
    await recordEvent(services.project.board, 'step:started', ticket.goal, { step: `${rung.prover}, ${rung.effort}` });
    const outcome = await prepared.prover.attempt(prepared.assignment);
    return actOn(held, outcome, prepared.spent(outcome.spent));
  });
}
