import type { Knowledge } from '../knowledge/knowledge.js';
import { hypotheses, type Goal } from '../term/goal.js';
import { wordsOf } from '../term/term.js';

/** The project's definitions and the helper lemmas that bear on a goal, sorted by the tactic that can take them. */
export interface Hints {
  simp: string[];
  /** Helper lemmas that `simp` cannot loop on. */
  rewrites: string[];
  grind: string[];
  /** Definitions that unfold without end, which slow `grind` down. */
  looping: string[];
}

export function simpFor(goal: Goal): string {
  return hypotheses(goal).length > 0 ? 'simp_all' : 'simp';
}

export async function hintsFor(knowledge: Knowledge, goal: Goal): Promise<Hints> {
  const functions = await knowledge.functionsOf(goal);
  const names = (items: { name: string }[]): string[] => items.map(({ name }) => name);
  const ownWords = (text: string): string[] => wordsOf(text).filter((word) => knowledge.isOwn(word));
  const facts = knowledge.facts.filter(({ statement }) =>
    ownWords(statement).every((word) => names(functions).includes(word)),
  );
  const replaced = new Set(facts.map(({ replaces }) => replaces));
  const unfolded = functions.filter(({ name }) => !replaced.has(name));
  const ends = unfolded.filter(({ loops }) => !loops);
  return {
    simp: names([...ends, ...facts.filter(({ replaces }) => replaces)]),
    rewrites: names(facts.filter(({ statement, replaces }) => !replaces && !/\[\]|#\[\]| [01] [+*]/.test(statement))),
    // `grind` unfolds reducible definitions by itself, and refuses to be given one.
    grind: names([...ends.filter(({ reducible }) => !reducible), ...facts]),
    looping: names(unfolded.filter(({ loops }) => loops)),
  };
}
