import type { Hole } from '../../core/goal/declaration.js';
import { contains, type Unit } from './command.js';
import { spanOf, tokensOf } from './syntax.js';
import { ownErrorsOf, spanIn, type Step } from './version.js';
import type { NewConstant } from './wire.js';

/** A declaration that has a `sorry` of its own. */
export interface Opening {
  unit: Unit;
  /** Absent when errors kept it from being declared. */
  main: NewConstant | undefined;
  holders: NewConstant[];
  holes: Hole[];
  skipped: string | undefined;
}

/** The constants that are named in a declaration, its own first. */
export function constantsOf(step: Step, unit: Unit): NewConstant[] {
  const all = [...step.constants.values()];
  const named = all
    .filter((constant) => contains(unit, constant.at))
    .sort((a, b) => Number(b.at === unit.at) - Number(a.at === unit.at) || a.name.length - b.name.length);
  return unit.keyword === 'example' ? [...all.filter(({ name }) => /(?:^|\.)_example$/.test(name)), ...named] : named;
}

function whySkipped(step: Step, unit: Unit, named: NewConstant[], places: number[]): string | undefined {
  const [error] = ownErrorsOf(step);
  if (error) return `It has an error at line ${error.line}: ${error.message.split('\n')[0]}`;
  const signature = unit.signature && spanOf(unit.signature);
  if (unit.tokens.some(({ start }) => contains(signature, start)) || named[0]?.sorryInType) {
    return 'A hole lies in its statement, so filling it would change what it says.';
  }
  const goals = step.goals.filter(({ start }) => contains(unit, start));
  if (goals.some((goal) => !goal.isProof)) return 'A hole stands for data, which only its author can choose.';
  if (goals.length === 0 || places.some((place) => !goals.some(({ start }) => start === place))) {
    return 'It gets a `sorry` from a macro or a tactic such as `stop`, so there is no hole to fill.';
  }
  if (/^(?:structure|class|inductive)$/.test(unit.keyword)) return 'A hole lies in the definition of a type.';
  const isUnchecked = unit.modifiers && tokensOf(unit.modifiers).some(([text]) => /^(?:unsafe|partial)$/.test(text));
  if (isUnchecked || !named[0]?.safe)
    return 'The kernel does not check it, as with `unsafe` and `partial` definitions.';
  return undefined;
}

export function openingOf(step: Step, unit: Unit): Opening | undefined {
  const named = constantsOf(step, unit);
  // A `sorry` from elsewhere comes in when a definition with holes is unfolded.
  const holders = [...step.constants.values()].filter((constant) =>
    constant.sorries.some((place) => (place === null ? named.includes(constant) : contains(unit, place))),
  );
  const failed = ownErrorsOf(step).length > 0;
  if (failed ? unit.tokens.length === 0 || !(unit.modifiers ?? named[0]) : holders.length === 0) return undefined;
  const places = holders.flatMap(({ sorries }) => sorries.filter((place): place is number => contains(unit, place)));
  const skipped = whySkipped(step, unit, named, places);
  const holes = unit.tokens.map((token) => {
    const goals = new Set(step.goals.filter(({ start }) => start === token.start).map(({ goal }) => goal));
    return { ...spanIn(step, token), kind: token.kind, goals: [...goals] };
  });
  // A token that the elaborator never reached, as in `first | rfl | sorry`, needs no proof.
  return { unit, main: named[0], holders, holes: holes.filter((hole) => skipped ?? hole.goals.length > 0), skipped };
}

export function openingsOf(step: Step): Opening[] {
  return step.command.units.flatMap((unit) => openingOf(step, unit) ?? []);
}
