import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parseHeader } from '../../../core/header.js';
import type { LeanFile } from '../../../core/workpiece.js';
import { IDENTIFIER } from '../term/term.js';

export interface Theorem {
  name: string;
  statement: string;
  /** Its own proof has a hole. */
  open: boolean;
}

const MAX_MODULES = 40;
const COMMAND = new RegExp(
  String.raw`^ *(?:@\[[^\]\n]*\] *)?(?:(?:private|protected|public|noncomputable|nonrec) +)*` +
    String.raw`(theorem|lemma|namespace|section|mutual|end|def|instance|example|abbrev)\b *(${IDENTIFIER})?`,
  'gmu',
);

/** The theorems of a text, by their look. Lean refuses a name that was misread, which costs only that try. */
export function theoremsIn(source: string): Theorem[] {
  const text = source.replace(/\/-[^]*?-\/|--.*/g, '');
  const commands = [...text.matchAll(COMMAND)];
  const scopes: string[] = [];
  return commands.flatMap(({ 0: head, 1: keyword, 2: name, index }, at) => {
    if (keyword === 'end') scopes.pop();
    else if (keyword === 'namespace') scopes.push(name ?? '');
    else if (keyword === 'section' || keyword === 'mutual') scopes.push('');
    if (!name || (keyword !== 'theorem' && keyword !== 'lemma')) return [];
    const rest = text.slice(index + head.length, commands[at + 1]?.index);
    const full = name.startsWith('_root_.') ? name.slice(7) : [...scopes.filter(Boolean), name].join('.');
    return { name: full, statement: rest.split(/:=(?![^()]*\))|\n\s*\|/)[0]!, open: /\b(?:sorry|admit)\b/.test(rest) };
  });
}

/** The theorems of the project's own modules that a file imports, nearest last. */
export async function importedTheorems(file: LeanFile): Promise<Theorem[]> {
  const folder = file.path.split('/').slice(0, -file.module.split('.').length);
  const texts = [file.text];
  const seen = new Set<string>();
  for (const text of texts) {
    for (const { name } of parseHeader(text).imports) {
      const path = `${join(file.root, ...folder, ...name)}.lean`;
      const plain = name.every((part) => !/[/\\]|^\.+$/.test(part));
      if (!plain || !file.ownRoots.includes(name[0]!) || seen.has(path) || seen.size >= MAX_MODULES) continue;
      seen.add(path);
      texts.push(await readFile(path, 'utf8').catch(() => ''));
    }
  }
  return texts.slice(1).toReversed().flatMap(theoremsIn);
}
