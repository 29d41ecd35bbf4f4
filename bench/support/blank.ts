import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { commandsOf, proofStarts, THEOREMS } from '../../src/core/leanText/commands.js';
import { parseHeader, printName } from '../../src/core/leanText/header.js';
import { applyEdits } from '../../src/core/leanText/text.js';
import { toolchain } from './measure.js';

/** The text with the proof of each top-level theorem, or of one in `every` so many, replaced by `sorry`. */
export function blanked(text: string, every = 1): string {
  const edits = commandsOf(text).flatMap((command) => {
    const [start] = THEOREMS.has(command.keyword) ? proofStarts(command.tokens) : [];
    return start === undefined ? [] : [{ start, end: command.end, text: ':= by\n  sorry' }];
  });
  return applyEdits(
    text,
    edits.filter((_, at) => at % every === every - 1),
  );
}

export const librarySource = (module: string): string =>
  readFileSync(join(toolchain.prefix, 'src/lean', `${module.replaceAll('.', '/')}.lean`), 'utf8');

/** Everything that a module imports, directly or not. */
export function importsOf(
  module: string,
  sourceOf: (module: string) => string,
  found = new Set<string>(),
): Set<string> {
  for (const { name } of parseHeader(sourceOf(module)).imports) {
    const imported = printName(name);
    if (!found.has(imported)) importsOf(imported, sourceOf, found.add(imported));
  }
  return found;
}
