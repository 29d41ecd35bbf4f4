import type { Diagnostic } from '../../../core/declaration.js';
import { lemmaText, type Lemma, type Proof } from '../../../core/proof.js';
import { proofEdits } from '../../../core/render.js';
import { said, type Lab } from '../search/lab.js';
import { tailOf } from '../search/site.js';
import { wordsOf } from '../term/term.js';
import { keepItems, listsIn } from './lists.js';

const UNUSED_ARGUMENT = /^This simp argument is unused|does not have .*simp.* attribute/;
const UNUSED_VARIABLE = /^(?:unused variable|Variable name) `([^`]+)`/;
const UNUSED_INSTANCES = /^automatically included section variable.*\n((?: +\[.*\]\n)+)/;
const ROUNDS = 6;
const SECONDS = 30;
const BETWEEN_HELPERS = '\0';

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

/** The proof's parts, helpers first, each with where its text lies in the finished file. */
function placed(lab: Lab, proof: Proof): { source: string; text: string; start: number }[] {
  const sources = [...(proof.helpers.length > 0 ? [proof.helpers.join(BETWEEN_HELPERS)] : []), ...proof.fills];
  let shift = 0;
  return proofEdits(lab.piece.file.text, lab.piece.target, proof).map(({ start, end, text }, at) => {
    const part = { source: sources[at]!, text, start: start + shift };
    shift += text.length - (end - start);
    return part;
  });
}

function mendInside(lab: Lab, proof: Proof, warnings: Diagnostic[]): Proof {
  const mended = placed(lab, proof).map(({ source, text, start }) => {
    const inside = warnings.filter(({ span }) => span.start >= start && span.start < start + text.length);
    const items = listsIn(text).flatMap((list) => list.items);
    const unused = inside.filter(({ message }) => UNUSED_ARGUMENT.test(message)).map(({ span }) => span.start - start);
    const kept = keepItems(
      source,
      (_, at) => !unused.some((spot) => items[at]!.start <= spot && spot < items[at]!.end),
    );
    return inside.reduce((script, { message, span }) => {
      const name = UNUSED_VARIABLE.exec(message)?.[1];
      if (!name) return script;
      // Rendering changes only white space, so the occurrence has the same number in both texts.
      const word = new RegExp(`(?<![\\p{L}\\p{N}_'.])_?${name.replace(/\W/gu, '[$&]')}(?![\\p{L}\\p{N}_'])`, 'gu');
      let before = text.slice(0, span.start - start).match(word)?.length ?? 0;
      return script.replace(word, (found) => (before-- === 0 ? `_${name}` : found));
    }, kept);
  });
  const helpers = proof.helpers.length > 0 ? mended.shift()!.split(BETWEEN_HELPERS) : [];
  return pruned({ helpers, fills: mended });
}

/** A linter complains of the statement when the proof needs none of a hypothesis. Mentioning it quiets that. */
function mentions(proof: Proof, warnings: Diagnostic[]): Proof[] {
  const names = warnings.flatMap(({ message }) => UNUSED_VARIABLE.exec(message)?.[1] ?? []);
  const instances = warnings.flatMap(({ message }) => UNUSED_INSTANCES.exec(message)?.[1]?.trim().split(/\n */) ?? []);
  const terms = [...names, ...instances.map((instance) => `‹${instance.slice(1, -1).replace(/^\S+ : /, '')}›`)];
  const lines = terms.map((term) => `have _ := ${term}`);
  if (lines.length === 0) return [];
  return proof.fills.map((fill, at) => ({ ...proof, fills: proof.fills.with(at, [...lines, fill].join('\n')) }));
}

async function warningsOf(lab: Lab, proof: Proof): Promise<Diagnostic[] | undefined> {
  const result = await lab.check(tailOf(lab, proof), SECONDS);
  if (result.kind !== 'done' || said(result.diagnostics, 'error').length > 0) return undefined;
  return result.diagnostics.filter(({ severity }) => severity === 'warning');
}

/** Mends what Lean's linters complain of, as far as it can. The gate has the last word on what remains. */
export async function quieten(lab: Lab, start: Proof, lemmas: Lemma[] = []): Promise<Proof> {
  const above = lemmas.map(lemmaText);
  let proof = { ...start, helpers: [...above, ...start.helpers] };
  let warnings = await warningsOf(lab, proof);
  for (let round = 0; warnings?.length && round < ROUNDS; round++) {
    const current = warnings;
    const inside = mendInside(lab, proof, current);
    const changed = JSON.stringify(inside) !== JSON.stringify(pruned(proof));
    warnings = undefined;
    for (const candidate of changed ? [inside] : mentions(proof, current)) {
      const left = await warningsOf(lab, candidate);
      if (!left || (!changed && left.length >= current.length)) continue;
      [proof, warnings] = [candidate, left];
      break;
    }
  }
  return { ...proof, helpers: proof.helpers.filter((helper) => !above.includes(helper)) };
}
