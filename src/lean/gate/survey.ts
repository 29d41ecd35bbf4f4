import type { Declaration, Definition, Survey } from '../../core/goal/declaration.js';
import { fingerprintOf } from './meanings.js';
import { openingsOf, type Opening } from './openings.js';
import type { Original } from './original.js';
import { hashOf } from './terms.js';
import { offsetOf, spanIn, type Step } from './version.js';
import { references, type Constant, type Name } from './wire.js';

/** More would help no prover, and a long chain of definitions would be walked again for each goal. */
const MAX_REACHED = 128;

export function isOwnModule(roots: string[], module: string | null): boolean {
  return module === null || roots.some((root) => module === root || module.startsWith(`${root}.`));
}

function sourceOf(original: Original, step: Step, name: Name): string | undefined {
  const owner = original.owner(name, step);
  const at = owner?.constants.get(name)!.at ?? -1;
  const unit = owner?.command.units.find(({ start, end }) => start <= at && at < end);
  const span = owner && unit && spanIn(owner, unit);
  return span && owner.text.slice(span.start, span.end);
}

async function definitionsOf(original: Original, step: Step, target: Constant): Promise<Definition[]> {
  const definitions: Definition[] = [];
  const seen = new Set([target.name]);
  const queue = [references(target)];
  for (const used of queue) {
    const names = used.filter((name) => !seen.has(name) && seen.add(name));
    const locations = await original.locate(names, step);
    for (const [index, name] of names.entries()) {
      const { module, auxiliary } = locations[index]!;
      if (queue.length > MAX_REACHED || !isOwnModule(original.file.ownRoots, module)) continue;
      const reached = await original.constant(name, step);
      if (reached.kind === 'theorem') continue;

      const types = (await original.constant(reached.block ?? name, step)).types ?? [];
      const isType = types.some((type) => type.name === name);
      if (auxiliary || step.constants.has(name) || !(isType || reached.kind === 'def')) {
        queue.push(references(reached));
        continue;
      }
      const { written, signature, structure, recursive, generated, siblings } = await original.describe(name, step);
      const kind = structure ? 'structure' : isType ? 'inductive' : 'def';
      const text = sourceOf(original, step, name) ?? signature;
      if (!generated) definitions.push({ name: written, kind, recursive, text });
      // What a recursor is made of says nothing new, but a projection leads to its structure.
      queue.push(generated ? references(reached, reached.type) : [...siblings, ...references(reached)]);
    }
  }
  return definitions;
}

/** `Sort u` is `Type` at 1, and `Type u` at 0. */
function plainLevels({ levels, nodes }: Constant): number[] {
  return levels.map((name) => Number(nodes.some(([tag, at]) => tag === 'sort' && at[0] === 'param' && at[1] === name)));
}

export function nameOf({ unit, main }: Opening): string {
  // An instance whose statement has errors gets a hygienic name, which nobody could write.
  const written = main?.written.includes('._@.') ? undefined : main?.written;
  return unit.keyword === 'example' ? 'example' : (written ?? (unit.name || unit.keyword));
}

async function declarationOf(original: Original, step: Step, opening: Opening, line: number): Promise<Declaration> {
  const { unit, main, holders, holes, skipped } = opening;
  const declaration = {
    name: nameOf(opening),
    kind: unit.keyword,
    span: spanIn(step, step.command),
    line,
    holes,
    constants: [...new Set([...(main ? [main] : []), ...holders].map(({ name }) => name))],
    ...(skipped !== undefined && { skipped }),
  };
  if (!main) return { ...declaration, signature: declaration.name, fingerprint: hashOf(unit.key), definitions: [] };
  const constant = await original.constant(main.name, step);
  const { signature } = await original.describe(main.name, step);
  const stubs = skipped === undefined ? await original.stubs(main.name, step) : [];
  const definitions = await definitionsOf(original, step, constant);
  return {
    ...declaration,
    signature: unit.keyword === 'example' ? signature.replace(/^\S*_example/, 'example') : signature,
    fingerprint: await fingerprintOf(original, step, main.name),
    definitions: definitions.filter(({ name }) => !stubs.includes(name)),
    ...(stubs.length > 0 && { stubs }),
    ...(constant.levels.length > 0 && { universes: plainLevels(constant) }),
  };
}

export async function survey(original: Original): Promise<Survey> {
  await original.step(Infinity);
  const { text } = original.file;
  const declarations: Declaration[] = [];
  let [line, counted] = [1, 0];
  for (const step of original.steps) {
    for (const opening of openingsOf(step)) {
      for (const at = offsetOf(step, opening.unit.at); counted < at; counted++) if (text[counted] === '\n') line++;
      declarations.push(await declarationOf(original, step, opening, line));
    }
  }
  return { declarations, diagnostics: original.steps.flatMap((step) => step.diagnostics) };
}
