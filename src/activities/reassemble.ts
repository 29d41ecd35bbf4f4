import type { Step, Ticket } from '../core/cycle/cycle.js';
import { TACTICS } from '../core/cycle/ladder.js';
import { polish } from '../provers/polish/index.js';
import { prepare } from './assignment.js';
import { conclude } from './conclude.js';
import { working } from './holding.js';
import type { Services } from './services.js';

/** Proves a goal from its proved sub-lemmas, with the proof that its split was checked with. No prover is called. */
export function reassemble(services: Services, ticket: Ticket): Promise<Step> {
  const { layout, gate } = services.project;
  return working(services, ticket, async (held, opened) => {
    const assembled = await layout.assemble(ticket.goal);
    const prepared =
      assembled && (await prepare(held, opened, 'reassemble', { prover: TACTICS, effort: 'high', upTo: 0 }));
    if (!assembled || !prepared) return { kind: 'failed' };
    // A sub-lemma's proof may leave a hypothesis unused, and that warning must not cost the goal its proof.
    const { proof, verdict } = await polish(gate, prepared.assignment, assembled);
    if (verdict.kind !== 'accepted') return { kind: 'failed' };
    return conclude(
      held,
      { kind: 'proved', proof, restsOn: verdict.restsOn },
      { ...prepared.spent(0), prover: 'reassembly' },
    );
  });
}
