import { isDeepStrictEqual } from 'node:util';
import type { Step, Ticket } from '../core/cycle.js';
import { InfrastructureError } from '../core/errors.js';
import { conclude } from './conclude.js';
import { working } from './holding.js';
import type { Services } from './services.js';

/** Proves a goal from its proved sub-lemmas, with the proof that its split was checked with. No prover is called. */
export function reassemble(services: Services, ticket: Ticket): Promise<Step> {
  const { layout, gate } = services.project;
  return working(services, ticket, async (held, { piece, context, extra }) => {
    const began = Date.now();
    const proof = await layout.assemble(ticket.goal);
    const revoked = await layout.revokedProofs(ticket.goal);
    if (!proof || revoked.some((one) => isDeepStrictEqual(one, proof))) return { kind: 'failed' };
    const verdict = await gate.proof(piece, proof, held.signal);
    if (verdict.kind === 'unchecked' && verdict.cause === 'crash') throw new InfrastructureError(verdict.reason);
    if (verdict.kind !== 'accepted') return { kind: 'failed' };
    const seconds = (Date.now() - began) / 1000;
    const lessons = services.settings.lessons ? 0 : undefined;
    const step = {
      step: 'reassemble',
      prover: 'reassembly',
      effort: 'high',
      spent: 0,
      seconds,
      context,
      extra,
      lessons,
    };
    return conclude(held, { kind: 'proved', proof, restsOn: verdict.restsOn }, step);
  });
}
