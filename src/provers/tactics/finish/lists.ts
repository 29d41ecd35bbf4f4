import type { Span } from '../../../core/leanText/text.js';

export interface ArgumentList extends Span {
  tactic: string;
  items: ({ text: string } & Span)[];
}

/** The lists of names that a script gives to `simp`, `grind` and Aesop's `apply`. Each span starts at the space before its bracket. */
export function listsIn(script: string): ArgumentList[] {
  return [...script.matchAll(/\b(simp\w*|grind|(?<=% )apply)((?: \+\w+| only| \([^()]*\))*)( \[[^[\]]*\])/g)].map(
    (match) => {
      const start = match.index + match[1]!.length + match[2]!.length;
      const items = [...match[3]!.matchAll(/[^\s[\],][^[\],]*/g)].map(({ 0: text, index }) => ({
        text,
        start: start + index,
        end: start + index + text.length,
      }));
      return { tactic: match[1]!, start, end: start + match[3]!.length, items };
    },
  );
}

/** Keeps the items that pass, which are numbered through the whole script. An empty list goes altogether. */
export function keepItems(script: string, keep: (item: string, ordinal: number) => boolean): string {
  let result = '';
  let at = 0;
  let ordinal = 0;
  for (const { start, end, items } of listsIn(script)) {
    const kept = items.map(({ text }) => text).filter((text) => keep(text, ordinal++));
    result += script.slice(at, start) + (kept.length > 0 ? ` [${kept.join(', ')}]` : '');
    at = end;
  }
  return result + script.slice(at);
}
