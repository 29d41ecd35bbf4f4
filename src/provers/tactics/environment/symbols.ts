import { propositions, type GoalState } from '../term/goal.js';
import { print } from '../term/print.js';

const SYMBOL =
  /\p{L}[\p{L}\d_'?!]{2,}|[A-Z][a-z]|\+\+|::|<<<|>>>|&&&|\|\|\||\^\^\^|~~~|<:?\+:?|[-*/%^]|(?![=|>→↔∧∨∀∃≥≠∉×])\p{Sm}/gu;
const BINDERS = /[({⦃∀∃] ?([^:(){}⦃⦄,]+?) :(?!=)/g;

/** The operators and the parts of names, which dot notation and full names have in common. Variables are left out. */
export function symbolsOf(text: string): Set<string> {
  const bound = new Set(
    [...text.matchAll(BINDERS)].flatMap(([, names]) => (/^[\p{L}\p{N}_' ]+$/u.test(names!) ? names!.split(' ') : [])),
  );
  return new Set(
    text
      .replaceAll('->', '')
      .match(SYMBOL)
      ?.filter((symbol) => !bound.has(symbol)),
  );
}

export function symbolsIn(goal: GoalState): Set<string> {
  return symbolsOf(
    [...propositions(goal), ...goal.locals.map(({ type }) => type)].map((term) => print(term)).join(' '),
  );
}
