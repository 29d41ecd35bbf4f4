import { numberType } from '../algebra/types.js';
import { partsOf, variables } from '../term/goal.js';
import { sides } from '../term/term.js';
import { hintsFor } from './hints.js';
import { withList, type Method, type ProofStep } from './method.js';

const SIGNED = ['Int', 'Rat', 'ℝ', 'Real'];

/** The tactics of Mathlib, Batteries and Aesop. The search drops those that the file's imports lack. */
export const importedTactics: Method = {
  cost: 0.85,
  async propose({ goal, environment }) {
    const { target } = goal;
    const closer = (tactic: string, cost: number, seconds = 1): ProofStep => ({
      tactic,
      kind: 'closer',
      cost,
      seconds,
    });
    const names = (await hintsFor(environment, goal)).simp;
    const steps = [closer(withList('norm_num', names), 0.9), closer('aesop', 1.5, 2), closer('tauto', 2.5)];
    if (names.length > 0) steps.push(closer(`aesop (add norm simp [${names.join(', ')}])`, 2, 2));
    if (sides(target, '=')) {
      steps.push(closer('ring', 0.85), { tactic: 'ring_nf at *', kind: 'move', cost: 3.5 });
      if (partsOf(goal, ({ head }) => head === '/' || head === '□⁻¹').length > 0)
        steps.push({ tactic: 'field_simp', kind: 'move', cost: 1.6, childCost: 0.5 });
    }
    if (sides(target, '≤', '<', '≥', '>', '≠'))
      steps.push(closer('positivity', 0.9), { tactic: 'gcongr', kind: 'move', cost: 3, risky: true });
    if (sides(target, '≤', '<', '≥', '>', '=') || target.head === 'False' || numberType(target, goal)) {
      const numbers = variables(goal)
        .filter(({ type }) => SIGNED.includes(type.head))
        .slice(0, 4);
      const squares = numbers.flatMap(({ name }, at) => [
        `sq_nonneg ${name}`,
        ...numbers
          .slice(at + 1)
          .flatMap((other) => ['-', '+'].map((sign) => `sq_nonneg (${name} ${sign} ${other.name})`)),
      ]);
      steps.push(closer('linarith', 0.85), closer('nlinarith', 1.7, 2));
      if (squares.length > 0) steps.push(closer(withList('nlinarith', squares), 3, 3));
    }
    if (goal.locals.some(({ type }) => type.head === 'BitVec')) steps.push(closer('bv_omega', 2));
    return steps;
  },
};
