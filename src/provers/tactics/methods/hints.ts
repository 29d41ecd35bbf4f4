import type { FunctionDefinition } from '../environment/functions.js';
import type { LeanEnvironment } from '../environment/index.js';
import { hypotheses, type GoalState } from '../term/goal.js';
import { print } from '../term/print.js';
import { wordsOf } from '../term/term.js';

/** The project's definitions and the helper lemmas that bear on a goal, sorted by the tactic that can take them. */
export interface Hints {
  simp: string[];
  /** Helper lemmas that `simp` cannot loop on. */
  rewrites: string[];
  grind: string[];
  /** The same, without the definitions that the lemmas already describe. */
  spare: string[];
  /** Definitions that unfold without end, which slow `grind` down. */
  looping: string[];
}

/** The library keeps these from `simp`, but a proof about a program needs them where the patterns occur. */
const UNROLLING: [RegExp[], string][] = [
  [[/List\.range \(\w+ \+ /], 'List.range_succ'],
  [[/List\.take (\w+)\s[^]*List\.take \(\1 \+ \(1 : Nat\)\)\s+(?:\w|\(Array)/], 'List.take_add_one'],
  [[/^inv\d* :[^⊢]*List\.take (?:\w+|\(List\.length)\s[^]*⊢(?![^]*List\.take)/m], 'List.take_of_length_le'],
  [[/⊢[^]*List\.Pairwise/, / \+\+ /], 'List.pairwise_append'],
];

export function simpFor(goal: GoalState): string {
  return hypotheses(goal).length > 0 ? 'simp_all' : 'simp';
}

export async function hintsFor(environment: LeanEnvironment, goal: GoalState): Promise<Hints> {
  const functions = await environment.functionsOf(goal);
  const names = (items: { name: string }[]): string[] => items.map(({ name }) => name);
  const ownWords = (text: string): string[] => wordsOf(text).filter((word) => environment.isOwn(word));
  const text = [...functions.map(({ body }) => print(body)), goal.key].join();
  const counts = /List\.(?:count|Perm|isPerm)/.test(text);
  const facts = environment.facts.filter(
    ({ statement, replaces }) =>
      ownWords(statement).every((word) => names(functions).includes(word)) &&
      (counts || replaces || !/\.count /.test(statement)),
  );
  const unrolling = UNROLLING.flatMap(([patterns, lemma]) =>
    environment.isAboutPrograms && patterns.every((pattern) => pattern.test(text)) ? lemma : [],
  );
  const predicates = environment.predicatesOf(goal);
  const replaced = new Set(facts.map(({ replaces }) => replaces));
  const unfolded = functions.filter(({ name }) => !replaced.has(name));
  const ends = unfolded.filter(({ loops }) => !loops);
  // `grind` unfolds reducible definitions by itself, and refuses to be given one.
  const forGrind = (some: FunctionDefinition[]): string[] => [
    ...names([...some.filter(({ reducible }) => !reducible), ...facts]),
    ...predicates,
    ...unrolling,
  ];
  const isDescribed = ({ name }: FunctionDefinition): boolean =>
    facts.some(({ statement }) => wordsOf(statement).includes(name));
  return {
    simp: [...names([...ends, ...facts.filter(({ replaces }) => replaces)]), ...unrolling],
    rewrites: names(facts.filter(({ statement, replaces }) => !replaces && !/\[\]|#\[\]| [01] [+*]/.test(statement))),
    grind: forGrind(ends),
    spare: forGrind(ends.filter((definition) => !isDescribed(definition))),
    looping: names(unfolded.filter(({ loops }) => loops)),
  };
}
