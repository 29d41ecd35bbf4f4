import { numberType } from '../algebra/types.js';
import { constantsOf, fresh, hypotheses, takenIn, variables } from '../term/goal.js';
import { mentions, sides } from '../term/term.js';
import { location } from './unfold.js';
import { hintsFor, simpFor } from './hints.js';
import { functionalInduction } from './induction.js';
import { closer, move, onlyAfter, times, withList, type Method, type ProofStep } from './method.js';

/** Lean builds its index of the imports on the first search. */
const FIRST_SEARCH = 'example (a b : Nat) : a * b = b * a := by exact?\n';

export function searchStep(cost: number, seconds: number): ProofStep {
  return { ...closer('exact?', cost, seconds), suggests: true, preload: FIRST_SEARCH };
}

/** Asks Lean for a lemma that closes a goal which other steps have left. */
export const lemmaSearch: Method = {
  cost: 3,
  async propose({ goal, history, environment }) {
    const hasOwn = constantsOf(goal).some((name) => environment.isOwn(name));
    if (onlyAfter(history, 'intro') || (hasOwn && (await environment.premises.own()).length === 0)) return [];
    const depth = times(history, 'induction', 'cases', 'ext', 'simp');
    return [searchStep((environment.isAboutPrograms ? 5 : 3.2) + 1.5 * depth, 0.5)];
  },
};

/** Unfolds and inducts on the library's definitions, as the other methods do on the project's. */
export const libraryDefinitions: Method = {
  cost: 1.8,
  async propose(input) {
    const { goal, history, environment } = input;
    const functions = await environment.libraryFunctionsOf(goal);
    if (functions.length === 0) return [];
    const { simp: own, grind } = await hintsFor(environment, goal);
    const simp = simpFor(goal);
    const safe = functions.filter(({ loops }) => !loops).map(({ name }) => name);
    const cost = environment.isAboutPrograms ? 4.5 : 1.9;
    const steps: ProofStep[] = [
      {
        tactic: withList('grind +lax', [...grind, ...functions.map(({ name }) => name)]),
        kind: 'closer',
        cost: cost + 0.4,
      },
    ];
    for (const [at, names] of [safe, ...(safe.length > 1 ? safe.map((name) => [name]) : [])].entries()) {
      if (names.length === 0) continue;
      steps.push({
        tactic: withList(simp, [...own, ...names, ...environment.erasures]),
        kind: 'move',
        tags: ['simp'],
        cost: cost + (at && 0.8 + 0.2 * at),
        childCost: cost,
      });
    }
    for (const { name, loops } of functions) {
      if (loops && mentions(goal.target, name))
        steps.push({
          tactic: `unfold ${name}`,
          kind: 'move',
          tags: ['unfold'],
          cost: cost + 1.5 + 2 * times(history, 'unfold'),
        });
    }
    return [...steps, ...functionalInduction(input, functions, cost + 1.2)];
  },
};

/** The library's names for the lemmas that say what a function's result means. */
const MEANINGS = ['_iff', '_eq_some_iff', '_eq_none_iff', '_eq_true', '_eq_false', '_eq_true_iff', '_spec'];

/** Gives `grind` the library's characterisations of the functions in a goal. */
export const characterisations: Method = {
  cost: 1.3,
  async propose({ goal, environment }) {
    const functions = constantsOf(goal).filter((name) => name.includes('.') && environment.isLibrary(name));
    const lemmas = await environment.premises.existing(functions.slice(0, 6), MEANINGS);
    if (lemmas.length === 0) return [];
    const { grind } = await hintsFor(environment, goal);
    return [
      closer(withList('grind +lax', [...grind, ...lemmas]), 1.3),
      move(withList(simpFor(goal), [...lemmas, ...environment.erasures]), 'simp', 2, 1.2),
    ];
  },
};

const CONTAINERS = ['Set', 'Finset'];

/** Proves an equation between functions or containers from their elements, and one between calls from the arguments. */
export const extensionality: Method = {
  cost: 1.2,
  propose({ goal, history, environment }) {
    const [left, right] = sides(goal.target, '=') ?? [];
    if (!left || !right || times(history, 'ext') > 1) return [];
    const steps: ProofStep[] = [];
    const isFunction = [left, right].some(
      ({ head, args }) =>
        head === 'fun' ||
        head === '∘' ||
        (args.length === 0 && variables(goal).some(({ name, type }) => name === head && type.head === '→')),
    );
    if (isFunction) steps.push(move(`funext ${fresh(takenIn(goal), 'x')}`, 'ext', 1.4, 0.3));
    else if (CONTAINERS.includes(left.type ?? ''))
      steps.push(move(`ext ${fresh(takenIn(goal), 'x')}`, 'ext', 1.2, 0.2));
    else if (!numberType(goal.target, goal))
      steps.push(move('ext', 'ext', environment.isAboutPrograms ? 2.8 : 1.7, environment.isAboutPrograms ? 1.4 : 0.7));
    if (left.head === right.head && left.args.length > 0)
      steps.push({ tactic: 'congr 1', kind: 'move', tags: ['ext'], cost: 4, childCost: 2.5, risky: true });
    return steps;
  },
};

/** Opens the library's predicates that stand for a quantifier or a connective, such as `Injective` and `Even`. */
export const predicates: Method = {
  cost: 1.2,
  propose({ goal, history, environment }) {
    const claims = [{ type: goal.target, unfoldsTo: goal.unfoldsTo }, ...hypotheses(goal)];
    const isLogical = (head: string | null | undefined): boolean =>
      ['∀', 'Exists', 'And', 'Or', 'Eq'].includes(head ?? '');
    const names = claims.flatMap(({ type, unfoldsTo }) =>
      environment.isLibrary(type.head) && isLogical(unfoldsTo) ? type.head : [],
    );
    if (names.length === 0 || environment.isAboutPrograms || times(history, 'unfold') > 1) return [];
    const at = location(goal, (term) => names.some((name) => mentions(term, name)));
    return [{ ...move(withList('simp only', names) + at, 'unfold', 1.2, 0.3), tags: ['unfold', 'rewrite'] }];
  },
};
