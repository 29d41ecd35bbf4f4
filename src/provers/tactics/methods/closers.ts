import { constantsOf, hypotheses, variables } from '../term/goal.js';
import { mentions } from '../term/term.js';
import { withList, type Method, type Step } from './method.js';

/** What closes an easy goal, in the order that gives the plainest proof. */
export const quickClosers: Method = {
  cost: 0,
  propose({ goal, knowledge }) {
    const recipe = knowledge.lab.caches.recipes.get(goal.key);
    const assumes = hypotheses(goal).length > 0;
    const plain = constantsOf(goal).every((name) => !knowledge.definitions.some((own) => own.name.endsWith(name)));
    const tactics = [
      ...(assumes ? ['assumption'] : []),
      // Unfolding everything can take for ever on a closed term or a program.
      'with_reducible rfl',
      'omega',
      ...(plain ? [withList(assumes ? 'simp_all' : 'simp', knowledge.erasures)] : []),
    ];
    const steps = tactics.map((tactic): Step => ({ tactic, kind: 'quick', cost: 0, seconds: 0.4 }));
    if (recipe) steps.unshift({ tactic: recipe, kind: 'closer', cost: 0, seconds: 3 });
    if (variables(goal).every(({ name }) => !mentions(goal.target, name)) && goal.target.head !== 'False') {
      steps.push({ tactic: 'decide', kind: 'closer', cost: 0.1, seconds: 0.2 });
      steps.push({ tactic: 'decide +kernel', kind: 'closer', cost: 0.15, seconds: 1 });
    }
    return steps;
  },
};

/** `simp` and `grind`, with the project's definitions and the helper lemmas found so far. */
export const automation: Method = {
  cost: 0.3,
  async propose({ goal, knowledge }) {
    const functions = await knowledge.functionsOf(goal);
    const names = functions.map(({ name }) => name);
    const facts = knowledge.facts.map(({ name }) => name);
    const simpable = [...functions.filter(({ loops }) => !loops).map(({ name }) => name), ...knowledge.erasures];
    const simp = hypotheses(goal).length > 0 ? 'simp_all' : 'simp';
    const steps: Step[] = [
      { tactic: withList('grind', [...names, ...facts]), kind: 'closer', cost: 0.8 },
      { tactic: 'rfl', kind: 'closer', cost: 1.4, seconds: 0.2 },
      // As a move it also serves as a closer, and what it leaves is often within reach of `grind`.
      { tactic: withList(simp, simpable), kind: 'move', cost: names.length > 0 ? 0.4 : 2.2, toll: 1.6 },
    ];
    if (facts.length > 0) steps.push({ tactic: withList(simp, [...simpable, ...facts]), kind: 'move', cost: 1.5, toll: 1.4 });
    if (names.length > 0) steps.push({ tactic: withList('grind', facts), kind: 'closer', cost: 3 });
    const deeper = 'grind (splits := 30) (ematch := 12) (gen := 14)';
    steps.push({ tactic: withList(deeper, [...names, ...facts]), kind: 'closer', cost: 6.5, seconds: 1 });
    return steps;
  },
};
