import type { Theorem } from '../../library.js';

/** The words by which Lean's naming convention spells each symbol. */
const SPELLINGS: Record<string, string> = {
  '++': 'append', '::': 'cons', '[]': 'nil', '&&&': 'and', '|||': 'or', '^^^': 'xor', '<<<': 'shiftLeft',
  '>>>': 'shiftRight', '+': 'add', '-': 'sub neg', '*': 'mul', '/': 'div', '%': 'mod emod', '^': 'pow', '∣': 'dvd',
  '≤': 'le', '≥': 'le', '<': 'lt', '>': 'lt', '≠': 'ne', '¬': 'not', '∈': 'mem', '⊆': 'subset', '∑': 'sum',
  '∏': 'prod', '∪': 'union', '∩': 'inter', '√': 'sqrt', '0': 'zero pos', '1': 'one succ', '2': 'two',
  'ℕ': 'Nat', 'ℤ': 'Int', 'ℚ': 'Rat', 'ℝ': 'Real', 'ℂ': 'Complex',
}; // prettier-ignore
const LEXEME = /=>|->|\+\+|::|\[\]|&&&|\|\|\||\^\^\^|<<<|>>>|\d+|[A-Za-z][A-Za-z\d'?!]+|\S/gu;
/** Words that join the parts of a name, and so neither make a lemma relevant nor count against it. */
const GLUE = new Set('of eq iff self left right comm assoc cancel def'.split(' '));

function wordsOf(text: string): Set<string> {
  const spelt = (text.match(LEXEME) ?? []).flatMap((lexeme) => SPELLINGS[lexeme]?.split(' ') ?? lexeme);
  return new Set(spelt.filter((word) => /^[A-Za-z]./.test(word) && !GLUE.has(word)));
}

/**
 * The lemmas that share the most with a text, best first. Rare words count for more. `name` suits a library, whose
 * names spell out their statements: a word that the text lacks counts against a lemma. `statement` suits a project,
 * whose names may say nothing.
 */
export function mostRelevant<T extends Theorem>(
  lemmas: T[],
  text: string,
  count: number,
  by: 'name' | 'statement',
): T[] {
  const wanted = wordsOf(text);
  const uses = new Map<string, number>();
  const matching = lemmas.flatMap((lemma) => {
    const all = by === 'name' ? lemma.name.split(/[._]/) : [...wordsOf(`${lemma.name} ${lemma.statement}`)];
    const shared = [...new Set(all.filter((word) => wanted.has(word)))];
    for (const word of shared) uses.set(word, (uses.get(word) ?? 0) + 1);
    const foreign = by === 'name' ? all.filter((word) => !wanted.has(word) && !GLUE.has(word)).length : 0;
    return shared.length > 2 * foreign && shared.length >= (by === 'name' ? 2 : 1) ? [{ lemma, shared, foreign }] : [];
  });
  const weight = (word: string): number => Math.log(1 + lemmas.length / uses.get(word)!);
  return matching
    .map(({ lemma, shared, foreign }) => ({
      lemma,
      score: shared.reduce((sum, word) => sum + weight(word), 0) / (1 + 2 * foreign) - lemma.name.length / 20,
    }))
    .sort((a, b) => b.score - a.score)
    .slice(0, count)
    .map(({ lemma }) => lemma);
}
