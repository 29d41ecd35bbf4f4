import type { Candidate, Rewrite } from './candidate.js';
import { Meanings } from './meanings.js';
import { constantsOf } from './openings.js';
import { Refusal } from './refusal.js';
import type { Replay } from './replay.js';
import { keyOf } from './syntax.js';
import { onlyAddsBinders } from './telescope.js';
import type { Step, Version } from './version.js';
import type { Name } from './wire.js';

/** One of the two texts that are compared. */
export interface Side {
  version: Version;
  replay: Replay;
}

async function withoutProofs({ version, replay }: Side, step: Step): Promise<Meanings> {
  await replay.load([step]);
  return new Meanings(version, step, { read: (name) => replay.withoutProofs(name, step) });
}

/** An `example` takes in the section variables that its proof uses, and nothing can depend on its type. */
async function usesMoreVariables(rewrite: Rewrite, name: Name, before: Meanings, after: Meanings): Promise<boolean> {
  const [was, now] = [rewrite.opening.unit, rewrite.unit];
  if (!was.signature || !now.signature || keyOf(was.signature) !== keyOf(now.signature)) return false;
  const options = { namedLevels: true };
  return onlyAddsBinders(await before.statement(name, options), await after.statement(name, options));
}

async function isProof(meanings: Meanings, name: Name): Promise<boolean> {
  const { kind, nodes, value } = await meanings.read(name);
  return kind === 'theorem' || (typeof value === 'number' && nodes[value]![1] === 'lcProof');
}

/**
 * Requires that each constant of the original that was elaborated again says the same. Those that it refers to are
 * imported, or from the text that the two share, or are compared here in their turn.
 */
export async function compare(candidate: Candidate, original: Side, finished: Side): Promise<void> {
  const rewritesOf = new Map<Step, Rewrite[]>();
  candidate.rewrites.forEach((one) => rewritesOf.set(one.step, [...(rewritesOf.get(one.step) ?? []), one]));
  for (const { was, step } of candidate.pairs) {
    const rewrites = rewritesOf.get(step) ?? [];
    const [before, after] = [new Meanings(original.version, was), new Meanings(candidate, step)];
    for (const constant of was.constants.values()) {
      const { name, written, auxiliary, safe } = constant;
      const rewrite = rewrites.find(({ opening }) => constantsOf(was, opening.unit).includes(constant));
      const isMain = rewrite?.opening.main === constant;
      if (auxiliary && !isMain && !was.command.units.some((unit) => constantsOf(was, unit)[0] === constant)) continue;
      const title = was.forgotten ? 'the example' : `\`${written}\``;
      if (!step.constants.has(name)) {
        // A theorem's `where` lemmas are part of its proof.
        if (rewrite && !isMain && /^(?:theorem|lemma|example)$/.test(rewrite.unit.keyword)) continue;
        throw new Refusal('audit', `It no longer declares ${title}.`);
      }
      if ((await before.of(name)) === (await after.of(name))) continue;
      if (!safe) throw new Refusal('audit', `It changes ${title}.`);
      const [old, now] = [await withoutProofs(original, was), await withoutProofs(finished, step)];
      if ((await old.of(name)) === (await now.of(name))) continue;
      if (
        rewrite &&
        was.forgotten &&
        (await isProof(old, name)) &&
        (await usesMoreVariables(rewrite, name, old, now))
      ) {
        continue;
      }
      const types = [await old.statement(name), await now.statement(name)].map((terms) =>
        terms.hash(terms.constant.type),
      );
      throw new Refusal('audit', `It changes the ${types[0] === types[1] ? 'value' : 'statement'} of ${title}.`);
    }
  }
}
