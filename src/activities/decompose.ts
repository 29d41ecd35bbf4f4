import { recordEvent } from '../board/history/events.js';
import type { Claim, Step } from '../core/cycle/cycle.js';
import { SPLIT_SHARE } from '../core/cycle/ladder.js';
import { prepare } from './assignment.js';
import { actOn } from './attempt.js';
import { conclude, keepFailure } from './conclude.js';
import { working } from './holding.js';
import type { Services } from './services.js';

/** Asks the ladder's provers, strongest first, for sub-lemmas that the gate agrees the goal follows from. */
export function decompose(services: Services, { ticket, ladder, budget }: Claim): Promise<Step> {
  const { board, layout } = services.project;
  const upTo = ladder.at(-1)!.upTo + budget * SPLIT_SHARE;
  const topRungs = new Map(ladder.map((rung) => [rung.prover, rung]));
  return working(services, ticket, async (held, opened) => {
    const request = await layout.splitRequest(ticket.goal);
    if (!request) return { kind: 'failed' };
    await recordEvent(board, 'step:started', ticket.goal, { step: 'split' });
    for (const rung of [...topRungs.values()].reverse()) {
      const prepared = await prepare(held, opened, 'split', { ...rung, upTo });
      if (!prepared) continue;
      const { split, instead, spent } = await prepared.prover.split(prepared.assignment, request);
      if (instead) return actOn(held, instead, prepared.spent(spent));
      if (split) return conclude(held, { kind: 'decomposed', split }, prepared.spent(spent));
      await keepFailure(held, prepared.spent(spent));
    }
    return { kind: 'failed' };
  });
}
