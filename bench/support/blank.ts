import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { commandsOf, proofStarts } from '../../src/core/leanText/commands.js';
import { applyEdits } from '../../src/core/leanText/text.js';
import { toolchain } from './measure.js';

/** The text with the proof of each top-level theorem replaced by `sorry`. */
export function blanked(text: string): string {
  const edits = commandsOf(text).flatMap((command) => {
    const [start] = command.keyword === 'theorem' ? proofStarts(command.tokens) : [];
    return start === undefined ? [] : [{ start, end: command.end, text: ':= by\n  sorry' }];
  });
  return applyEdits(text, edits);
}

export const librarySource = (module: string): string =>
  readFileSync(join(toolchain.prefix, 'src/lean', `${module.replaceAll('.', '/')}.lean`), 'utf8');
