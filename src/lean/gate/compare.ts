import type { Candidate, Rewrite } from './candidate.js';
import { ConstantHashes } from './constantHashes.js';
import { constantsOf } from './holes.js';
import { Refusal } from './errors.js';
import type { Replay } from './replay.js';
import { keyOf, tokensOf } from './syntax.js';
import { onlyAddsBinders } from './termHashes.js';
import type { CommandSnapshot } from './compiledText.js';
import type { Name, NewConstant } from './wire.js';

type Pair = [before: ConstantHashes, after: ConstantHashes];

async function withoutProofs(replay: Replay, snap: CommandSnapshot): Promise<ConstantHashes> {
  await replay.load([snap]);
  return new ConstantHashes(replay.compiled, snap, { read: (name) => replay.withoutProofs(name, snap) });
}

async function agree([before, after]: Pair, name: Name): Promise<boolean> {
  return (await before.of(name)) === (await after.of(name));
}

async function typesAgree([before, after]: Pair, name: Name): Promise<boolean> {
  const [was, now] = [await before.statement(name), await after.statement(name)];
  return was.hash(was.constant.type) === now.hash(now.constant.type);
}

/** An `example` takes in the section variables that its proof uses, and nothing can depend on its type. */
async function usesMoreVariables({ was, sorried, decl }: Rewrite, [before, after]: Pair, name: Name): Promise<boolean> {
  const [old, now] = [sorried.decl.signature, decl.signature];
  if (!was.forgotten || !old || !now || keyOf(old) !== keyOf(now)) return false;
  const { nodes, value } = await before.read(name);
  if (typeof value !== 'number' || nodes[value]![1] !== 'lcProof') return false;
  const options = { namedLevels: true };
  return onlyAddsBinders(await before.statement(name, options), await after.statement(name, options));
}

/**
 * Under `decreasing_by sorry` Lean takes the first measure that it tries, and a real proof may need another. A recursion
 * that terminates is fixed by its equation, whatever the measure.
 */
async function hasSameEquation({ was, snap, decl }: Rewrite, pair: Pair, constant: NewConstant): Promise<boolean> {
  const equation = [...was.constants.values()].find(({ written }) => written === `${constant.written}.eq_def`);
  if (!equation || !snap.constants.get(equation.name)?.auxiliary) return false;
  if (tokensOf(decl.syntax).some(([text]) => text.endsWith('_fixpoint'))) return false;
  return (await typesAgree(pair, constant.name)) && agree(pair, equation.name);
}

/**
 * Requires that each constant of the original that was elaborated again says the same. Those that it refers to are
 * imported, or from the text that the two share, or are compared here in their turn.
 */
export async function compare(candidate: Candidate, original: Replay, finished: Replay): Promise<void> {
  for (const { was, snap, rewrites } of candidate.pairs) {
    const exact: Pair = [new ConstantHashes(original.compiled, was), new ConstantHashes(candidate, snap)];
    const mains = was.command.decls.map((decl) => constantsOf(was, decl)[0]);
    for (const constant of was.constants.values()) {
      const { name, written, auxiliary, safe } = constant;
      if (auxiliary && !mains.includes(constant)) continue;
      const rewrite = rewrites.find(({ sorried }) => constantsOf(was, sorried.decl).includes(constant));
      const title = was.forgotten ? 'the example' : `\`${written}\``;
      if (!snap.constants.has(name)) {
        // A theorem's `where` lemmas are part of its proof.
        if (!mains.includes(constant) && /^(?:theorem|lemma|example)$/.test(rewrite?.decl.keyword ?? '')) continue;
        throw new Refusal('audit', `It no longer declares ${title}.`);
      }
      if (await agree(exact, name)) continue;
      if (!safe) throw new Refusal('audit', `It changes ${title}.`);
      const erased: Pair = [await withoutProofs(original, was), await withoutProofs(finished, snap)];
      if (await agree(erased, name)) continue;
      if (rewrite && (await usesMoreVariables(rewrite, erased, name))) continue;
      if (rewrite && (await hasSameEquation(rewrite, erased, constant))) continue;
      throw new Refusal(
        'audit',
        `It changes the ${(await typesAgree(erased, name)) ? 'value' : 'statement'} of ${title}.`,
      );
    }
  }
}
