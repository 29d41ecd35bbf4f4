import { fresh, hypotheses, partsOf, takenIn } from '../term/goal.js';
import { print } from '../term/print.js';
import { closedSubterms, distinct, mentions, same } from '../term/term.js';
import { scrutinees } from './induction.js';
import { times, type Method, type ProofStep } from './method.js';

/** Replaces a term that a recursive function is stuck on with a variable, so that induction can go on. */
export const generalise: Method = {
  cost: 2,
  async propose({ goal, history, environment }) {
    const functions = (await environment.functionsOf(goal)).filter(({ recursive }) => recursive);
    if (times(history, 'generalise') > 1) return [];
    const stuck = functions.flatMap((definition) =>
      partsOf(goal, ({ head }) => head === definition.name).flatMap((call) => scrutinees(call, definition)),
    );
    const inTarget = closedSubterms(goal.target);
    const terms = distinct(stuck).filter((term) => term.form === 'app' && inTarget.some((part) => same(part, term)));
    // The innermost terms come first, since they keep the most of the goal.
    return terms
      .toReversed()
      .slice(0, 3)
      .flatMap((term, at): ProofStep[] => {
        const tactic = `generalize ${print(term)} = ${fresh(takenIn(goal), 'v')} at *`;
        const cost = 2.2 + 0.3 * at;
        // Its `childCost` makes up for the induction above it, which the next one is charged for.
        const step: ProofStep = {
          tactic,
          kind: 'move',
          tags: ['generalise'],
          cost,
          childCost: times(history, 'induction') > 0 ? -1 : 1.5,
          risky: true,
        };
        const assumed = hypotheses(goal).filter(({ name, type }) => name.startsWith('ih') && mentions(type, term.head));
        const cleared = {
          ...step,
          tactic: `${tactic}\nclear ${assumed.map(({ name }) => name).join(' ')}`,
          cost: cost + 0.1,
        };
        return assumed.length > 0 ? [step, cleared] : [step];
      });
  },
};
