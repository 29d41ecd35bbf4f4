import { constantsOf, hypotheses, type Goal } from '../term/goal.js';
import { mentions, subterms, type Term } from '../term/term.js';
import { times, withList, type Method, type Step } from './method.js';

/** The `at` clause for the places that pass a test. */
export function location(goal: Goal, test: (term: Term) => boolean): string {
  const names = hypotheses(goal).flatMap(({ name, type }) => (test(type) ? name : []));
  return names.length === 0 ? '' : ` at ${names.join(' ')}${test(goal.target) ? ' ⊢' : ''}`;
}

const branches = (term: Term): boolean => subterms(term).some(({ head }) => /(?:^|[ (])(?:b?if|match) /.test(head));

/** Opens the project's plain definitions, and splits the conditions and matches that this shows. */
export const unfold: Method = {
  cost: 1,
  async propose({ goal, history, knowledge }) {
    const functions = await knowledge.functionsOf(goal);
    const visible = constantsOf(goal);
    const plain = functions.filter(({ recursive }) => !recursive).map(({ name }) => name);
    const steps: Step[] = [];
    if (plain.some((name) => visible.includes(name))) {
      const at = location(goal, (term) => plain.some((name) => mentions(term, name)));
      steps.push({ tactic: withList('simp only', plain) + at, kind: 'move', cost: 1, toll: 0.2 });
    }
    const splits = 0.15 * times(history, /^split/);
    if (branches(goal.target)) steps.push({ tactic: 'split', kind: 'move', cost: 1.3 + splits, toll: 0.4 + splits });
    for (const { name } of hypotheses(goal).filter(({ type }) => type.head !== '∀' && branches(type)).slice(-2)) {
      steps.push({ tactic: `split at ${name}`, kind: 'move', cost: 2.6, toll: 1.5 });
    }
    for (const { name, loops } of functions) {
      if (!loops || !mentions(goal.target, name)) continue;
      steps.push({ tactic: `unfold ${name}`, kind: 'move', cost: 4 + 2 * times(history, /^unfold/) });
    }
    return steps;
  },
};
