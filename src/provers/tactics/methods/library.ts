import { isWhole } from '../algebra/types.js';
import { constantsOf, variables } from '../term/goal.js';
import { mentions, sides } from '../term/term.js';
import { hintsFor, simpFor } from './hints.js';
import { functionalInduction } from './induction.js';
import { times, withList, type Method, type ProofStep } from './method.js';

/** Lean builds its index of the imports on the first search. */
const FIRST_SEARCH = 'example (a b : Nat) : a * b = b * a := by exact?\n';

/** Asks Lean for a lemma that closes the goal. */
export const lemmaSearch: Method = {
  cost: 1.5,
  async propose({ goal, history, environment }) {
    const isNear = history.every((tactic) => /^intro|^obtain/.test(tactic)) && (await environment.isInLibrary());
    const hasNoTheorems =
      constantsOf(goal).some((name) => environment.isOwn(name)) && (await environment.theorems()).length === 0;
    if (hasNoTheorems || !(await environment.canRun('exact?'))) return [];
    const cost =
      (isNear ? 2.3 : environment.isAboutPrograms ? 5 : 3) + 1.5 * times(history, /induction |^cases |^ext|^simp_all/);
    return [{ tactic: 'exact?', kind: 'closer', cost, seconds: 0.5, suggests: true, preload: FIRST_SEARCH }];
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
        cost: cost + (at && 0.8 + 0.2 * at),
        childCost: cost,
      });
    }
    for (const { name, loops } of functions) {
      if (loops && mentions(goal.target, name))
        steps.push({ tactic: `unfold ${name}`, kind: 'move', cost: cost + 1.5 + 2 * times(history, /^unfold/) });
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
    const lemmas = await environment.existing(
      constantsOf(goal)
        .filter((name) => name.includes('.') && environment.isLibrary(name))
        .slice(0, 6),
      MEANINGS,
    );
    if (lemmas.length === 0) return [];
    const { grind } = await hintsFor(environment, goal);
    return [
      { tactic: withList('grind +lax', [...grind, ...lemmas]), kind: 'closer', cost: 1.3 },
      { tactic: withList(simpFor(goal), [...lemmas, ...environment.erasures]), kind: 'move', cost: 2, childCost: 1.2 },
    ];
  },
};

/** Proves an equation between functions or containers from their elements, and one between calls from the arguments. */
export const extensionality: Method = {
  cost: 2.4,
  propose({ goal, history }) {
    const [left, right] = sides(goal.target, '=') ?? [];
    if (!left || !right || times(history, /^(?:ext|funext|congr|apply \S+\.ext)/) > 1) return [];
    const steps: ProofStep[] = [];
    const isFunction = [left, right].some(
      ({ head, args }) =>
        head === 'fun' ||
        (args.length === 0 && variables(goal).some(({ name, type }) => name === head && type.head === '→')),
    );
    if (isFunction) steps.push({ tactic: 'funext _', kind: 'move', cost: 2.4, childCost: 0.3 });
    else if (!isWhole(goal.target, goal)) steps.push({ tactic: 'ext', kind: 'move', cost: 2.8, childCost: 1.4 });
    if (left.head === right.head && left.args.length > 0)
      steps.push({ tactic: 'congr 1', kind: 'move', cost: 4, childCost: 2.5, risky: true });
    return steps;
  },
};
