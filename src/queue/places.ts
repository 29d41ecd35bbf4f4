import type { FileFact } from '../core/cycle/facts.js';
import { mask, NAME } from '../core/leanText/lexer.js';
import { normalise } from '../core/leanText/source.js';

const GOAL_FILE = /^(?:packages\/[^/]+\/)?goals\/([a-z0-9][a-z0-9-]*)\.lean$/;
const THEOREM = /(?<![^\s\]])(?:theorem|lemma)\s+/g;

export const holdsPlace = (path: string): boolean => GOAL_FILE.test(path);

/** Where a goal's theorem stands, for reports. It is read from the text, so that a queue is indexed with no Lean. */
export function readPlace(path: string, raw: string): FileFact {
  const goal = GOAL_FILE.exec(path)![1]!;
  const text = normalise(raw);
  const keyword = [...mask(text).matchAll(THEOREM)].at(-1);
  const at = keyword ? keyword.index + keyword[0].length : 0;
  const name = keyword && new RegExp(`^${NAME}`, 'u').exec(text.slice(at))?.[0];
  const place = { goal, declaration: name ?? goal, line: text.slice(0, at).split('\n').length, position: 0 };
  return { kind: 'file', file: path, places: [place], errors: [] };
}
