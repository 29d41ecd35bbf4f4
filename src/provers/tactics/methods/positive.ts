import { named, numeral, operator, same } from '../term/term.js';
import { fresh, hasPart, headed, hypotheses, takenIn, variables } from '../term/goal.js';
import { times, type Method } from './method.js';

/** Most lemmas about division need a divisor to be positive. */
export const zeroOrPositive: Method = {
  cost: 2.6,
  propose({ goal, history }) {
    if (
      history.length > times(history, 'intro', 'constructor') ||
      !hasPart(goal, headed('/', '∣', '%', 'Nat.gcd', 'Nat.lcm'))
    )
      return [];
    const positive = fresh(takenIn(goal), 'hpos');
    return variables(goal)
      .filter(
        ({ name, type }) =>
          type.head === 'Nat' &&
          !hypotheses(goal).some((local) => same(local.type, operator('<', numeral(0), named(name)))),
      )
      .slice(0, 3)
      .map(({ name }, at) => ({
        tactic: `obtain rfl | ${positive} := Nat.eq_zero_or_pos ${name}`,
        kind: 'move',
        tags: ['values'],
        cost: 2.6 + 0.1 * at,
        childCost: 0.8,
      }));
  },
};
