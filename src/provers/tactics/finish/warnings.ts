import { lemmaText, type Lemma, type Proof } from '../../../core/goal/proof.js';
import { silenced, withFewerWarnings, type Linted } from '../../polish/lints.js';
import { messagesOf, type SearchSession } from '../search/session.js';
import { tailOf } from '../search/site.js';
import { wordsOf } from '../term/term.js';

const SECONDS = 30;

/** Leaves out the helpers that nothing uses. */
export function pruned({ helpers, fills }: Proof): Proof {
  const used = new Set(fills.flatMap(wordsOf));
  const kept = helpers.toReversed().filter((helper) => {
    const words = wordsOf(helper);
    if (!used.has(words[1]!)) return false;
    words.forEach((word) => used.add(word));
    return true;
  });
  return { helpers: kept.toReversed(), fills };
}

async function linted(session: SearchSession, proof: Proof): Promise<Linted | undefined> {
  const result = await session.check(tailOf(session, proof), SECONDS);
  if (result.kind !== 'done' || messagesOf(result.diagnostics, 'error').length > 0) return undefined;
  return { proof, warnings: result.diagnostics.filter(({ severity }) => severity === 'warning') };
}

/** Mends what Lean's linters complain of, or else turns those linters off inside the proof. The gate has the last word on what remains. */
export async function withoutWarnings(session: SearchSession, start: Proof, lemmas: Lemma[] = []): Promise<Proof> {
  const above = lemmas.map(lemmaText);
  const first = await linted(session, { ...start, helpers: [...above, ...start.helpers] });
  if (!first) return start;
  // A helper may have been named only by an argument that has gone.
  const best = await withFewerWarnings(session.piece, first, (next) => linted(session, pruned(next)));
  // A sub-lemma's `sorry` is warned of too, and no linter is to blame for that.
  const quiet = best.warnings.length > 0 && above.length === 0 ? await linted(session, silenced(best)) : undefined;
  const { proof } = quiet?.warnings.length === 0 ? quiet : best;
  return { ...proof, helpers: proof.helpers.filter((helper) => !above.includes(helper)) };
}
