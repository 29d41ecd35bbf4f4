import type { Workpiece } from '../../core/goal/workpiece.js';
import { Meanings } from './meanings.js';
import { openingsOf, type Opening } from './openings.js';
import type { Original } from './original.js';
import { Refusal } from './refusal.js';
import { isOwnModule, nameOf } from './survey.js';
import { errorsOf, type Step } from './version.js';
import { plainName, type Location, type Name } from './wire.js';

/** A workpiece's target, in the compiler. */
export interface Goal {
  original: Original;
  step: Step;
  opening: Opening;
  name: Name;
}

/** A goal as it was posed. */
export interface Posed {
  statement: string;
  /** The constants that went into that hash by their content, wherever they were declared. */
  unfolded: Set<string>;
}

/** Trusts nothing in the target but its place and name. Throws `Refusal`. */
export async function findGoal(original: Original, { target }: Workpiece): Promise<Goal> {
  const at = target.holes[0]?.start ?? target.span.start;
  const step = await original.stepAt(at);
  const opening = openingsOf(step).find((one) => nameOf(one) === target.name && (one.holes[0]?.start ?? at) === at);
  if (!opening) {
    const detail = errorsOf(step)[0]?.message ?? '';
    throw new Refusal('audit', `\`${target.name}\` is not an open declaration of this file. ${detail}`.trim());
  }
  if (opening.skipped !== undefined) throw new Refusal('audit', opening.skipped);
  return { original, step, opening, name: opening.main!.name };
}

/** Takes in the content of all that the project itself defines, since the two files may get it from different places. */
async function statementOf({ original, step, name }: Omit<Goal, 'opening'>, unfolded: Set<string>): Promise<string> {
  const label = (used: Name, { module, auxiliary }: Location): string | undefined => {
    const plain = plainName(used);
    if (auxiliary || isOwnModule(original.file.ownRoots, module)) unfolded.add(plain);
    return unfolded.has(plain) ? undefined : `${module} ${used}`;
  };
  const terms = await new Meanings(original, step, { label }).statement(name);
  return terms.hash(terms.constant.type);
}

export async function readPosed(original: Original, name: string): Promise<Posed> {
  await original.step(Infinity);
  for (const step of original.steps) {
    const opening = openingsOf(step).find((one) => nameOf(one) === name && one.skipped === undefined);
    if (!opening) continue;
    const unfolded = new Set<string>();
    return { statement: await statementOf({ original, step, name: opening.main!.name }, unfolded), unfolded };
  }
  throw new Refusal('audit', `The goal as it was posed has no open declaration \`${name}\`.`);
}

export async function requirePosed(goal: Goal, posed: Posed): Promise<void> {
  if ((await statementOf(goal, new Set(posed.unfolded))) !== posed.statement) {
    throw new Refusal('audit', 'With these imports, the statement is not the one that was posed.');
  }
}
