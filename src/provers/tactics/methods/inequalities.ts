import { contradiction, hintsFor, type ProductDepth } from '../algebra/certificate.js';
import { constraintsOf, withContext } from '../algebra/constraints.js';
import { Ring } from '../algebra/ring.js';
import { numberType } from '../algebra/types.js';
import { fresh, takenIn, variables, type GoalState } from '../term/goal.js';
import { print } from '../term/print.js';
import { named, numeral, operator, sides, type Term } from '../term/term.js';
import { times, type Method, type ProofStep } from './method.js';

const MAX_ATOMS = 10;
const MAX_COMPARED = 3;

/** A script for a claim that follows from products of the hypotheses and from squares. */
export function byHints(goal: GoalState, claim: Term, depth: ProductDepth): string | undefined {
  const ring = new Ring(goal);
  const denied = constraintsOf(ring, claim, false).map((constraint) => ({ ...constraint, denial: true }));
  const constraints = withContext(ring, denied);
  const linear = constraints.every(({ value, hint }) => value.degree <= 1 && !hint);
  if (depth > 0 && (linear || ring.atoms.length > MAX_ATOMS)) return undefined;
  const found = contradiction(constraints, depth);
  return (
    found &&
    [...hintsFor(ring, found), linear && ring.atoms.every(({ type }) => type !== 'Rat') ? 'omega' : 'grind'].join('\n')
  );
}

function withDepth(depth: ProductDepth, cost: number): Method {
  return {
    cost,
    propose({ goal }): ProofStep[] {
      const { target } = goal;
      const tactic = byHints(goal, target, depth);
      if (tactic) return tactic.includes('\n') ? [{ tactic, kind: 'closer', cost, seconds: 2 }] : [];
      const [left, right] = sides(target, '=') ?? [];
      const type = numberType(target, goal);
      if (!left || !right || !type) return [];
      const halves = [operator('≤', left, right), operator('≤', right, left)];
      if (!halves.every((half) => byHints(goal, half, depth))) return [];
      return [{ tactic: `apply ${type}.le_antisymm`, kind: 'move', cost, childCost: 0 }];
    },
  };
}

/** Finds the squares and products that make a nonlinear inequality linear. */
export const inequalities = withDepth(1, 0.9);
export const harderInequalities = withDepth(2, 1.9);

/** Compares two variables, where each outcome is within reach. No square lies between two consecutive ones, say. */
export const comparison: Method = {
  cost: 2.1,
  propose({ goal, history }) {
    const numbers = variables(goal).filter(({ type }) => type.head === 'Nat' || type.head === 'Int');
    if (numbers.length > MAX_COMPARED || times(history, /^by_cases/) > 0 || byHints(goal, goal.target, 1)) return [];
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
      if (pivot) return [{ tactic: `by_cases ${name} : ${print(pivot)}`, kind: 'move', cost: 2.1, childCost: -0.5 }];
    }
    return [];
  },
};
