import { contradiction, hintsFor, linarithFor, type ProductDepth } from '../algebra/certificate.js';
import { constraintsOf, withContext } from '../algebra/constraints.js';
import { Ring } from '../algebra/ring.js';
import { isDense, numberType } from '../algebra/types.js';
import { fresh, propositions, takenIn, variables, type GoalState } from '../term/goal.js';
import { print } from '../term/print.js';
import { named, numeral, operator, sides, type Term } from '../term/term.js';
import { closer, times, type Method, type ProofStep } from './method.js';

const MAX_ATOMS = 10;
const MAX_COMPARED = 3;

/** A script for a claim that follows from products of the hypotheses and from squares. */
export function byHints(goal: GoalState, claim: Term, depth: ProductDepth, mathlib = false): string | undefined {
  const ring = new Ring(goal);
  const denied = constraintsOf(ring, claim, false).map((constraint) => ({ ...constraint, denial: true }));
  const constraints = withContext(ring, denied);
  const linear = constraints.every(({ value, hint, isImplicit }) => value.degree <= 1 && !hint && !isImplicit);
  if (depth > 0 && (linear || ring.atoms.length > MAX_ATOMS)) return undefined;
  const found = contradiction(constraints, depth);
  if (found && mathlib) return linarithFor(ring, found, fresh(takenIn(goal), 'h'));
  return (
    found &&
    [...hintsFor(ring, found), linear && ring.atoms.every(({ type }) => !isDense(type)) ? 'omega' : 'grind'].join('\n')
  );
}

function withDepth(depth: ProductDepth, cost: number): Method {
  return {
    cost,
    async propose({ goal, environment }): Promise<ProofStep[]> {
      const { target } = goal;
      const types = propositions(goal).flatMap((claim) => numberType(claim, goal) ?? []);
      const mathlib = types[0] !== 'Nat' && (await environment.canRun('linarith'));
      const prove = (claim: Term): string | undefined =>
        environment.session.charged(() => byHints(goal, claim, depth, mathlib));
      const tactic = prove(target);
      if (tactic) {
        const fallback = mathlib ? [tactic.replace(/^linarith/m, 'nlinarith'), byHints(goal, target, depth)!] : [];
        // `nlinarith` finds products of two hypotheses for itself.
        const plain =
          mathlib && depth === 1 && /^by_contra|mul_/.test(tactic) && !/abs|sqrt/.test(tactic)
            ? [closer('nlinarith', cost)]
            : [];
        return /[\n[]/.test(tactic)
          ? [...plain, ...[tactic, ...fallback].map((each, at) => closer(each, cost + at, 2))]
          : [];
      }
      const [left, right] = sides(target, '=') ?? [];
      const type = numberType(target, goal);
      if (!left || !right || !type) return [];
      const halves = [operator('≤', left, right), operator('≤', right, left)];
      if (!halves.every((half) => prove(half))) return [];
      return [
        { tactic: mathlib ? 'apply le_antisymm' : `apply ${type}.le_antisymm`, kind: 'move', cost, childCost: 0 },
      ];
    },
  };
}

/** Finds the squares and products that make a nonlinear inequality linear. */
export const inequalities = withDepth(1, 0.75);
export const harderInequalities = withDepth(2, 1.9);

/** Compares two variables, where each outcome is within reach. No square lies between two consecutive ones, say. */
export const comparison: Method = {
  cost: 2.1,
  propose({ goal, history }) {
    const numbers = variables(goal).filter(({ type }) => type.head === 'Nat' || type.head === 'Int');
    if (numbers.length > MAX_COMPARED || times(history, 'test') > 0 || byHints(goal, goal.target, 1)) return [];
    const name = fresh(takenIn(goal), 'h');
    const settles = (type: Term): boolean =>
      byHints({ ...goal, locals: [...goal.locals, { name, type, role: 'proof' }] }, goal.target, 1) !== undefined;
    for (const { name: left, type } of numbers) {
      const others = numbers
        .filter((other) => other.name !== left && other.type.head === type.head)
        .map((other) => named(other.name));
      const bounds = [
        numeral(0, type.head),
        ...others,
        ...others.map((other) => operator('+', other, numeral(1, type.head))),
      ];
      const pivot = bounds
        .map((bound) => operator('≤', named(left), bound))
        .find((claim) => settles(claim) && settles(operator('¬', claim)));
      if (pivot)
        return [
          { tactic: `by_cases ${name} : ${print(pivot)}`, kind: 'move', tags: ['test'], cost: 2.1, childCost: -0.5 },
        ];
    }
    return [];
  },
};
