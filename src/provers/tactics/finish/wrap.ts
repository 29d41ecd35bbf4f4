import type { Proof } from '../../../core/goal/proof.js';

/** Leaves room for the indentation of the place that a script goes into. */
const WIDTH = 96;
const CONTINUATION = 4;
const BREAK = /(?<=[,→∧∨↔]|<;>| [=≤<+]) (?=\S)|(?<=[)}\]]) (?=[({[])/g;
/** These align their parts by column. */
const ALIGNED = /\bmatch |\blet |[^\s·] have |"/;

function wrapLine(line: string): string {
  if (line.length <= WIDTH || ALIGNED.test(line)) return line;
  const margin = ' '.repeat(/^[\s·]*/.exec(line)![0].length + CONTINUATION);
  const lines: string[] = [];
  for (const piece of line.split(BREAK)) {
    const joined = `${lines.at(-1)} ${piece}`;
    if (lines.length > 0 && joined.length <= WIDTH) lines[lines.length - 1] = joined;
    else lines.push(lines.length > 0 ? margin + piece : piece);
  }
  return lines.join('\n');
}

/** Breaks long lines after commas, connectives and relations, and between binders. */
export function wrapped({ helpers, fills }: Proof): Proof {
  const wrap = (text: string): string => text.split('\n').map(wrapLine).join('\n');
  return { helpers: helpers.map(wrap), fills: fills.map(wrap) };
}
