import type { FunctionDefinition } from '../environment/definitions.js';
import { hypotheses, partsOf, propositions, variables, type GoalState, type Local } from '../term/goal.js';
import { closedSubterms, mentions, sides, subterms, valueOf, type Term } from '../term/term.js';
import { hintsFor } from './hints.js';
import { scrutinees } from './induction.js';
import { isTagged, times, withList, type Method, type ProofStep } from './method.js';

const FINITE = ['Bool', 'Option', 'Ordering', '×', '⊕', 'Except'];
const WRAPPERS = ['Array', 'Vector', 'Fin', 'Subtype'];

const splitting = (names: string[]): string[] =>
  names.length > 0
    ? [
        names
          .slice(0, 3)
          .map((name) => `cases ${name}`)
          .join(' <;> '),
      ]
    : [];

const isLongPattern = ({ head, args }: Term): boolean => head === '[□]' || (head === '::' && args[1]!.head === '::');

const leftmost = (term: Term): Term => (term.head === '++' ? leftmost(term.args[0]!) : term);

/** Inducts on one list, and takes apart the other lists and counts that the same functions look into. */
function inStep(goal: GoalState, functions: FunctionDefinition[], used: Local[]): string[] {
  const driving = [
    ...functions.flatMap((definition) =>
      partsOf(goal, ({ head }) => head === definition.name).flatMap((call) =>
        definition.matched.length > 0 ? scrutinees(call, definition) : call.args,
      ),
    ),
    ...partsOf(goal, ({ head }) => head.startsWith('□[□]')).flatMap(({ args }) => args),
  ].map((term) => leftmost(term).head);
  const shrinking = used.filter(({ name, type }) => ['List', 'Nat'].includes(type.head) && driving.includes(name));
  const first = shrinking.find(({ type }) => type.head === 'List');
  const general = used.filter((local) => local !== first && local.type.head !== '→').map(({ name }) => name);
  if (!first || general.length === 0) return [];
  const others = shrinking.filter((local) => local !== first).map(({ name }) => name);
  return [[`induction ${first.name} generalizing ${general.join(' ')}`, ...splitting(others)].join(' <;> ')];
}

/** The one-line proofs that most lemmas about library functions have: split or induct, then simplify every case. */
export const caseSplits: Method = {
  cost: 1.4,
  async propose({ goal, history, environment }) {
    if (times(history, 'induction', 'cases', 'simp', 'split') > 0 || (await environment.functionsOf(goal)).length > 0)
      return [];
    const used = variables(goal).filter(({ name }) => propositions(goal).some((term) => mentions(term, name)));
    const ofType = (heads: string[]): string[] =>
      used.filter(({ type }) => heads.includes(type.head)).map(({ name }) => name);
    const lists = ofType(['List']).slice(0, 2);
    const unwrapping = splitting(ofType(WRAPPERS));
    const openings = [
      ...splitting(ofType(FINITE)),
      ...lists.map((name) => `induction ${name}`),
      ...splitting(lists),
      ...unwrapping,
    ];
    if (openings.length === 0) return [];
    const functions = await environment.libraryFunctionsOf(goal);
    const together = inStep(goal, functions, used);
    const definitions = functions.filter(({ loops }) => !loops && !environment.isAboutPrograms).map(({ name }) => name);
    const closing = (some: string[], names: string[], kind: ProofStep['kind'], cost: number): ProofStep[] =>
      some.map((opening, at) => ({
        tactic: `${opening} <;> ${kind === 'move' ? 'try ' : ''}${withList('simp_all', [...names, ...environment.erasures])}`,
        kind,
        tags: opening.startsWith('induction') ? ['induction', 'simp'] : ['cases', 'simp'],
        cost: kind === 'quick' ? cost : cost + 0.4 * at,
        childCost: 0.3,
        seconds: 0.8,
      }));
    const grinding = [...openings.slice(0, 2), ...together].map((opening): ProofStep => ({
      tactic: `${opening} <;> grind`,
      kind: 'closer',
      cost: 1.9,
    }));
    const unfolding = definitions.length > 0 ? [...openings, ...together] : [];
    return [
      ...closing(openings, [], 'quick', 1.4),
      ...closing([...together, ...unwrapping], [], 'move', 1.55),
      ...closing(unfolding, definitions, 'closer', lists.length > 0 ? 2.3 : 1.7),
      ...grinding,
    ];
  },
};

/** After an induction, splits the variables that the functions are still stuck on, all in one step. */
export const stuckCases: Method = {
  cost: 1.2,
  async propose({ goal, history, environment }) {
    if (!isTagged(history.at(-1), 'induction') || isTagged(history.at(-1), 'fold')) return [];
    const own = await environment.functionsOf(goal);
    const stuck = [...own, ...(await environment.libraryFunctionsOf(goal))].flatMap((definition) =>
      closedSubterms(goal.target)
        .filter(({ head }) => head === definition.name)
        .flatMap((call) => scrutinees(call, definition))
        .flatMap((term) =>
          term.head === '::' && subterms(definition.body).some(isLongPattern) ? term.args.slice(1) : term,
        ),
    );
    const names = variables(goal)
      .flatMap(({ name }) => (stuck.some(({ head }) => head === name) ? name : []))
      .slice(0, 3);
    if (names.length === 0) return [];
    const { simp, grind } = await hintsFor(environment, goal);
    const opening = names.map((name) => `cases ${name}`).join(' <;> ');
    return [
      {
        tactic: `${opening} <;> ${withList('simp_all', [...simp, ...environment.erasures])}`,
        kind: 'closer',
        cost: 1.2,
      },
      { tactic: `${opening} <;> ${withList('grind', grind)}`, kind: 'closer', cost: 1.25, seconds: 0.8 },
    ];
  },
};

/** Goes through the shapes of a list that is known to have at most one element. */
export const shortLists: Method = {
  cost: 0.85,
  async propose({ goal, environment }) {
    const [name] = hypotheses(goal).flatMap(({ type }) => {
      const [length, bound] = sides(type, '<', '≤') ?? [];
      const isShort = length?.head === 'List.length' && valueOf(bound!) === (type.head === '<' ? 2n : 1n);
      return isShort && length.args[0]!.form === 'name' ? length.args[0]!.head : [];
    });
    if (!name) return [];
    const simplifier = withList('simp_all', [...(await hintsFor(environment, goal)).simp, ...environment.erasures]);
    return [{ tactic: `rcases ${name} with _ | ⟨_, _ | _⟩ <;> ${simplifier} <;> omega`, kind: 'closer', cost: 0.85 }];
  },
};
