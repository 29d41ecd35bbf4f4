import { parseHeader } from '../core/leanText/header.js';
import { NAME, withoutComments } from '../core/leanText/lexer.js';

export interface WrittenTheorem {
  /** With its namespaces. */
  name: string;
  /** Its statement and proof. */
  rest: string;
  /** An importer can use it, and gets no warning for that. */
  importable: boolean;
}

const COMMAND_START = new RegExp(
  String.raw`^ *((?:@\[.*\]\s*)?(?:(?:private|protected|public|noncomputable|nonrec|meta) +)*)` +
    String.raw`(theorem|lemma|namespace|section|mutual|end|def|instance|example|abbrev)\b *(${NAME})?`,
  'gmu',
);

/** A module's theorems, found by one regular expression: `commandsOf` would be too slow on a whole library. */
export function writtenTheorems(source: string): WrittenTheorem[] {
  const isModule = parseHeader(source).module;
  const text = withoutComments(source);
  const starts = [...text.matchAll(COMMAND_START)];
  const scopes: { name: string; isPublic: boolean }[] = [];
  return starts.flatMap(({ 0: head, 1: before = '', 2: keyword, 3: name = '', index }, at) => {
    const isPublic = !isModule || /\bpublic /.test(before) || (scopes.at(-1)?.isPublic ?? false);
    const parts = name.split('.');
    if (keyword === 'end') scopes.splice(-parts.length);
    else if (keyword === 'namespace') scopes.push(...parts.map((part) => ({ name: part, isPublic })));
    else if (keyword === 'section' || keyword === 'mutual') scopes.push(...parts.map(() => ({ name: '', isPublic })));
    if (!name || (keyword !== 'theorem' && keyword !== 'lemma')) return [];
    return {
      name: [...scopes.flatMap((scope) => scope.name || []), name].join('.').replace(/^.*_root_\./, ''),
      rest: text.slice(index + head.length, starts[at + 1]?.index).replace(/^\.(?=\{)/, ''),
      importable: isPublic && !/\b(?:private|deprecated)\b/.test(before),
    };
  });
}
