import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { applyEdits } from '../../dist/core/text.js';
import { commandsOf, proofStarts } from '../../dist/project/queue/text/commands.js';
import { toolchain } from './measure.js';

const THEOREM =
  /^(?:(?:open|set_option)\b.*\sin\s+)*(?:@\[(?:[^[\]]|\[[^[\]]*\])*\]\s*|(?:private|protected|public)\s+)*theorem\s/;

/** The text with the proof of each top-level theorem replaced by `sorry`. */
export function blanked(text) {
  const edits = commandsOf(text).flatMap((command) => {
    const [start] = THEOREM.test(command.code) ? proofStarts(command) : [];
    return start === undefined ? [] : [{ start, end: command.end, text: ':= by\n  sorry' }];
  });
  return applyEdits(text, edits);
}

export const librarySource = (module) =>
  readFileSync(join(toolchain.prefix, 'src/lean', `${module.replaceAll('.', '/')}.lean`), 'utf8');
