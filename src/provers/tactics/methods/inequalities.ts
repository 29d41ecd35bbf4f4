import { contradiction, hintsFor, type Reach } from '../algebra/certificate.js';
import { constraintsOf, withContext } from '../algebra/constraints.js';
import { Ring } from '../algebra/ring.js';
import { numberType } from '../algebra/types.js';
import type { Goal } from '../term/goal.js';
import { operator, sides, type Term } from '../term/term.js';
import type { Method, Step } from './method.js';

const MAX_ATOMS = 10;

/** A script for a claim that follows from products of the hypotheses and from squares. */
export function byHints(goal: Goal, claim: Term, reach: Reach): string | undefined {
  const ring = new Ring(goal);
  const denied = constraintsOf(ring, claim, false).map((constraint) => ({ ...constraint, denial: true }));
  const constraints = withContext(ring, denied);
  const linear = constraints.every(({ value, hint }) => value.degree <= 1 && !hint);
  if (reach > 0 && (linear || ring.atoms.length > MAX_ATOMS)) return undefined;
  const found = contradiction(constraints, reach);
  return found && [...hintsFor(ring, found), linear && ring.atoms.every(({ type }) => type !== 'Rat') ? 'omega' : 'grind'].join('\n');
}

function withReach(reach: Reach, cost: number): Method {
  return {
    cost,
    propose({ goal }): Step[] {
      const { target } = goal;
      const tactic = byHints(goal, target, reach);
      if (tactic) return tactic.includes('\n') ? [{ tactic, kind: 'closer', cost, seconds: 2 }] : [];
      const [left, right] = sides(target, '=') ?? [];
      const type = numberType(target, goal);
      if (!left || !right || !type) return [];
      const halves = [operator('≤', left, right), operator('≤', right, left)];
      if (!halves.every((half) => byHints(goal, half, reach))) return [];
      return [{ tactic: `apply ${type}.le_antisymm`, kind: 'move', cost, toll: 0 }];
    },
  };
}

/** Finds the squares and products that make a nonlinear inequality linear. */
export const inequalities = withReach(1, 0.9);
export const harderInequalities = withReach(2, 1.9);
