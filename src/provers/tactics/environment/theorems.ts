import type { Definition } from '../../../core/goal/declaration.js';
import { parseHeader, printName } from '../../../core/leanText/header.js';
import type { LeanFile } from '../../../core/goal/workpiece.js';
import { ownSource } from '../../sources.js';
import { writtenTheorems } from '../../theorems.js';

export interface Theorem {
  name: string;
  statement: string;
  /** Its own proof has a hole. */
  open: boolean;
}

const MAX_MODULES = 40;

/** Lean refuses a name that was misread, which costs only that try. */
export function theoremsIn(source: string): Theorem[] {
  return writtenTheorems(source).map(({ name, rest }) => ({
    name,
    statement: rest.split(/:=(?![^()]*\))|\n\s*\|/)[0]!,
    open: /\b(?:sorry|admit)\b/.test(rest),
  }));
}

/** The theorems of the project's own modules that a file imports, nearest last. */
export async function importedTheorems(file: LeanFile): Promise<Theorem[]> {
  const texts = [file.text];
  const seen = new Set<string>();
  for (const text of texts) {
    for (const { name } of parseHeader(text).imports) {
      if (seen.has(printName(name)) || texts.length > MAX_MODULES) continue;
      seen.add(printName(name));
      const source = await ownSource(file, name);
      if (source) texts.push(source.text);
    }
  }
  return texts.slice(1).toReversed().flatMap(theoremsIn);
}

export const isPredicate = ({ kind, text }: Definition): boolean =>
  kind === 'inductive' && /\bProp\b/.test(text.split('|')[0]!);

/** The fields of a class or a structure that state something, and the constructors of an inductive predicate. */
export function lawsOf(definition: Definition): Theorem[] {
  const { name, kind, text } = definition;
  if (kind !== 'structure' && !isPredicate(definition)) return [];
  const entries = [...text.matchAll(kind === 'inductive' ? /\| ([^\s:]+)(.*)/g : /^ +([^\s:]+)(.*:.*[=≤<∈↔∣].*)/gm)];
  return entries.map(([, own, statement]) => ({ name: `${name}.${own}`, statement: statement!, open: false }));
}
