import { partsOf, propositions, variables } from '../term/goal.js';
import { print } from '../term/print.js';
import { closedSubterms, mentions } from '../term/term.js';
import { hintsFor } from './hints.js';
import { scrutinees } from './induction.js';
import { times, withList, type Method, type Step } from './method.js';

const FINITE = ['Bool', 'Option', 'Ordering', '×', '⊕', 'Except'];
const WRAPPERS = ['Array', 'Vector', 'Fin', 'Subtype'];

/** The one-line proofs that most lemmas about library functions have: split or induct, then simplify every case. */
export const sweep: Method = {
  cost: 1.4,
  async propose({ goal, history, knowledge }) {
    if (times(history, /induction |^cases |^simp_all|^split/) > 0 || (await knowledge.functionsOf(goal)).length > 0)
      return [];
    const used = variables(goal).filter(({ name }) => propositions(goal).some((term) => mentions(term, name)));
    const ofType = (heads: string[]): string[] =>
      used.filter(({ type }) => heads.includes(type.head)).map(({ name }) => name);
    const splitting = (names: string[]): string[] =>
      names.length > 0
        ? [
            names
              .slice(0, 3)
              .map((name) => `cases ${name}`)
              .join(' <;> '),
          ]
        : [];
    const lists = ofType(['List']).slice(0, 2);
    // Lists and counts that go into one call shrink together.
    const together = lists.slice(0, 1).flatMap((name) => {
      const calls = partsOf(goal, (term) => term.form === 'app' && mentions(term, name));
      const others = ofType(['List', 'Nat']).filter(
        (other) => other !== name && calls.some((call) => mentions(call, other)),
      );
      return splitting(others).map((cases) => `induction ${name} generalizing ${others.join(' ')} <;> ${cases}`);
    });
    const openings = [
      ...splitting(ofType(FINITE)),
      ...lists.map((name) => `induction ${name}`),
      ...splitting(lists),
      ...splitting(ofType(WRAPPERS)),
    ];
    if (openings.length === 0) return [];
    const definitions = (await knowledge.libraryFunctionsOf(goal))
      .filter(({ loops }) => !loops && !knowledge.isAboutPrograms)
      .map(({ name }) => name);
    const closing = (some: string[], names: string[], kind: Step['kind'], cost: number): Step[] =>
      some.map((opening, at) => ({
        tactic: `${opening} <;> ${withList('simp_all', [...names, ...knowledge.erasures])}`,
        kind,
        cost: kind === 'quick' ? cost : cost + 0.4 * at,
        seconds: 0.8,
      }));
    const grinding = [...openings.slice(0, 2), ...together].map((opening): Step => ({
      tactic: `${opening} <;> grind`,
      kind: 'closer',
      cost: 1.9,
    }));
    return [
      ...closing(openings, [], 'quick', 1.4),
      ...closing(together, [], 'closer', 1.55),
      ...closing(
        definitions.length > 0 ? [...openings, ...together] : [],
        definitions,
        'closer',
        lists.length > 0 ? 2.3 : 1.7,
      ),
      ...grinding,
    ];
  },
};

/** After an induction, splits the variables that the functions are still stuck on, all in one step. */
export const caseSweep: Method = {
  cost: 1.2,
  async propose({ goal, history, knowledge }) {
    if (!/induction [^\n]*$/.test(history.at(-1) ?? '')) return [];
    const own = await knowledge.functionsOf(goal);
    const stuck = [...own, ...(await knowledge.libraryFunctionsOf(goal))].flatMap((unfoldable) =>
      closedSubterms(goal.target)
        .filter(({ head }) => head === unfoldable.name)
        .flatMap((call) => scrutinees(call, unfoldable))
        .flatMap((term) =>
          term.head === '::' && / :: \S+ :: |\[\w+\]/.test(print(unfoldable.body)) ? term.args.slice(1) : term,
        ),
    );
    const names = variables(goal)
      .flatMap(({ name }) => (stuck.some(({ head }) => head === name) ? name : []))
      .slice(0, 3);
    if (names.length === 0) return [];
    const { simp, grind } = await hintsFor(knowledge, goal);
    const opening = names.map((name) => `cases ${name}`).join(' <;> ');
    return [
      { tactic: `${opening} <;> ${withList('simp_all', [...simp, ...knowledge.erasures])}`, kind: 'closer', cost: 1.2 },
      { tactic: `${opening} <;> ${withList('grind', grind)}`, kind: 'closer', cost: 1.25, seconds: 0.8 },
    ];
  },
};

/** Goes through the shapes of a list that is known to have at most one element. */
export const shortLists: Method = {
  cost: 0.85,
  async propose({ goal, knowledge }) {
    const [, name] = /^\S+ : List\.length (\w+) (?:< \(2|≤ \(1) : Nat\)$/m.exec(goal.key) ?? [];
    if (!name) return [];
    const simplifier = withList('simp_all', [...(await hintsFor(knowledge, goal)).simp, ...knowledge.erasures]);
    return [{ tactic: `rcases ${name} with _ | ⟨_, _ | _⟩ <;> ${simplifier} <;> omega`, kind: 'closer', cost: 0.85 }];
  },
};
