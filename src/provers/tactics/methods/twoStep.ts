import { fresh, hypotheses, takenIn, variables } from '../term/goal.js';
import { print } from '../term/print.js';
import { mentions, named, numeral, operator, sides, substitute, subterms, valueOf, type Term } from '../term/term.js';
import { times, type Method, type ProofStep } from './method.js';

const isTwoAhead = (index: Term): boolean => valueOf(sides(index, '+')?.[1] ?? index) === 2n && index.head === '+';

/** Proves a claim together with its successor, where a hypothesis gives each term of a sequence from the two before. */
export const twoStepInduction: Method = {
  cost: 1.9,
  propose({ goal, history }) {
    const recurrence = hypotheses(goal).find(
      ({ type }) =>
        type.head === '∀' && subterms(type).some(({ form, args }) => form === 'app' && args.some(isTwoAhead)),
    );
    if (!recurrence || times(history, 'induction') > 0) return [];
    const isFree = (name: string): boolean => hypotheses(goal).every(({ type }) => !mentions(type, name));
    return variables(goal)
      .filter(({ name, type }) => type.head === 'Nat' && mentions(goal.target, name) && isFree(name))
      .map(({ name }): ProofStep => {
        const next = substitute(goal.target, named(name), operator('+', named(name), numeral(1)));
        const both = fresh(takenIn(goal), 'both');
        const tactic = `suffices ${both} : ${print(operator('∧', goal.target, next))} from ${both}.1\ninduction ${name}`;
        return { tactic, kind: 'move', tags: ['induction'], cost: 1.9, childCost: 0.3 };
      });
  },
};
