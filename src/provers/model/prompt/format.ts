import { bodyIndex } from '../../../core/leanText/commands.js';
import { tokenize } from '../../../core/leanText/tokens.js';
import type { Theorem } from '../../library.js';

export function clip(text: string, limit: number): string {
  return text.length <= limit ? text : `${text.slice(0, Math.max(0, limit - 1)).replace(/[\ud800-\udbff]$/, '')}…`;
}

/** Takes each item in turn that still fits in `room` characters, with a blank line after it. */
export function takeWithin<T>(items: readonly T[], room: number, textOf: (item: T) => string = String): T[] {
  let left = room;
  return items.filter((item) => {
    const size = textOf(item).length + 2;
    if (size > left) return false;
    left -= size;
    return true;
  });
}

/** A heading and its text, or nothing when there is no text. */
export function section(title: string, text: string): string {
  return text === '' ? '' : `## ${title}\n${text}`;
}

export function paragraphs(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join('\n\n');
}

/** A Markdown block that nothing in the code can close early. */
export function fence(code: string, language = 'lean'): string {
  const longest = [...code.matchAll(/`+/g)].reduce((most, [run]) => Math.max(most, run.length), 2);
  const mark = '`'.repeat(longest + 1);
  return `${mark}${language}\n${code.trimEnd()}\n${mark}`;
}

/** The characters that a section's heading and fence may take. */
export const FRAME = 90;

/** A section of Lean text, with as many of the items as fit. */
export function listing(title: string, items: readonly string[], room: number, separator = '\n'): string {
  const kept = takeWithin(items, room - FRAME);
  return kept.length === 0 ? '' : section(title, fence(kept.join(separator)));
}

/** A theorem's name and statement, on one line. */
export function signature({ name, statement }: Theorem): string {
  const text = /^(?:theorem|lemma)\s/.test(statement) ? statement : `${name} ${statement}`;
  const tokens = tokenize(text);
  return text.slice(0, tokens[bodyIndex(tokens)]?.start).replace(/\s+/g, ' ').trim();
}
