import { isDense, numberType } from '../algebra/types.js';
import { hasPart, headed, hypotheses, propositions, type GoalState } from '../term/goal.js';
import { ORDERS } from '../term/notation.js';
import { ASCRIPTION, sides, type Term } from '../term/term.js';
import { hintsFor } from './hints.js';
import { closer, isTagged, move, times, withList, type Method, type ProofStep } from './method.js';

const assumes = (goal: GoalState, classes: RegExp): boolean =>
  goal.locals.some(({ role, type }) => role === 'instance' && classes.test(type.head));

function structureTactics(goal: GoalState): ProofStep[] {
  const isEquation = Boolean(sides(goal.target, '='));
  const has = (...heads: string[]): boolean => hasPart(goal, headed(...heads));
  return [
    ...(isEquation && assumes(goal, /Group|Monoid/) && has('*')
      ? [closer('group', 1), closer('simp [mul_assoc]', 1.1), closer('grind [mul_assoc, one_mul, mul_one]', 1.2)]
      : []),
    ...(isEquation && assumes(goal, /CommMonoid|CommGroup|Ring|Module/) && has('+', '-') ? [closer('abel', 1)] : []),
    ...(isEquation && assumes(goal, /ing$/) && has('*') ? [closer('noncomm_ring', 1.6)] : []),
    ...(isEquation && !numberType(goal.target, goal) && has('+', '*', 'Max.max', 'Min.min')
      ? [closer('ac_rfl', 1.7, 0.2)]
      : []),
    ...(assumes(goal, /Order|order|attice/) ? [closer('order', 1.1)] : []),
    ...(goal.locals.some(({ type }) => type.head === 'BitVec') ? [closer('bv_omega', 2)] : []),
  ];
}

/** The closers of Mathlib, Batteries and Aesop. The search drops those that the file's imports lack. */
export const importedTactics: Method = {
  cost: 0.85,
  async propose({ goal, environment }) {
    const { target } = goal;
    const names = (await hintsFor(environment, goal)).simp;
    const steps = [...structureTactics(goal), closer('aesop', 1.6, 0.8), closer('tauto', 3)];
    if (names.length > 0) steps.push(closer(`aesop (add norm simp [${names.join(', ')}])`, 2, 1));
    if (sides(target, ...ORDERS)) steps.push({ ...move('gcongr', 'constructor', 1.9, 0.8), risky: true });
    if (!propositions(goal).some((claim) => numberType(claim, goal))) return steps;
    steps.push(closer(withList('norm_num', names), 0.9));
    if (sides(target, '=')) steps.push(closer('ring', 0.85));
    if (sides(target, ...ORDERS, '≠')) steps.push(closer('positivity', 0.9));
    if (sides(target, ...ORDERS)) steps.push(closer('bound', 2.6));
    if (sides(target, ...ORDERS, '=', '≠') || target.head === 'False')
      steps.push(closer('linarith', 0.85), closer('nlinarith', 1.8, 1));
    return steps;
  },
};

/** Mathlib's normal forms: of numerals, of ring expressions, of casts and of negations. */
export const normalForms: Method = {
  cost: 1.3,
  async propose({ goal, history, environment }) {
    if (times(history, 'normalise') > 1 || !(await environment.canRun('norm_num'))) return [];
    const isCast = ({ head, args }: Term): boolean => head === ASCRIPTION && args[0]!.head === '↑';
    const steps: ProofStep[] = [];
    const offer = (tactic: string, cost: number): void => {
      if (!history.some((step) => step.tactic === tactic)) steps.push(move(tactic, 'normalise', cost, cost - 0.9));
    };
    if (propositions(goal).some((claim) => numberType(claim, goal))) {
      if (hypotheses(goal).length > 0) offer('norm_num at *', isTagged(history.at(-1), 'simp') ? 3 : 1.9);
      offer('ring_nf at *', 2.8);
    }
    if (hasPart(goal, isCast)) {
      offer('push_cast at *', 1.3);
      offer('norm_cast at *', 1.5);
    }
    const isCompound = (claim: Term | undefined): boolean => ['∀', '∃', '∧', '→'].includes(claim?.head ?? '');
    if (hasPart(goal, ({ head, args }) => head === '¬' && isCompound(args[0]))) offer('push_neg at *', 1.4);
    const isOrder = sides(goal.target, ...ORDERS) && isDense(numberType(goal.target, goal) ?? 'Nat');
    if (goal.target.head === '∃' || goal.target.head === '∨' || isOrder)
      offer('by_contra! contrary', isOrder ? 3.2 : 2.8);
    return steps;
  },
};
