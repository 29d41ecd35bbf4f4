import type { Token } from './tokens.js';

/** The index of each `:=`, `where` or `|` that no bracket or `let` holds. One of them ends a declaration's statement. */
function bodyMarks(tokens: readonly Token[]): number[] {
  let bindings = 0;
  return [...tokens.keys()].filter((index) => {
    const { text, depth, start, end } = tokens[index]!;
    if (depth > 0) return false;
    if (/^(?:let|have)I?$/.test(text)) bindings++;
    else if (text === ':=' && bindings > 0) bindings--;
    else if (text === ':=' || text === 'where') return true;
    // An absolute value has no space inside its bars.
    return text === '|' && tokens[index - 1]?.end !== start && tokens[index + 1]?.start !== end;
  });
}

/** The likeliest of those, or -1. */
export function bodyIndex(tokens: readonly Token[]): number {
  const match = tokens.findIndex(({ text, depth }) => text === 'match' && depth <= 0);
  const startsAlternatives = (index: number): boolean => tokens[index]!.first && (match < 0 || index < match);
  return bodyMarks(tokens).find((index) => tokens[index]!.text !== '|' || startsAlternatives(index)) ?? -1;
}

/** Where a declaration's proof may begin, likeliest first, for a caller that can put each to Lean. */
export function proofStarts(tokens: readonly Token[]): number[] {
  return bodyMarks(tokens)
    .map((index) => tokens[index]!)
    .sort((a, b) => Number(a.text === '|') - Number(b.text === '|'))
    .map(({ start }) => start);
}

/** A declaration without its proof or value. */
export function statementOf(text: string, tokens: readonly Token[]): string {
  return text.slice(tokens[0]!.start, (tokens[bodyIndex(tokens) - 1] ?? tokens.at(-1)!).end);
}
