import * as z from 'zod';
import type { Fact, FileFact } from '../core/cycle/facts.js';
import { mask, NAME } from '../core/leanText/lexer.js';
import { normalise } from '../core/leanText/source.js';
import { holdsRecordFact, readRecordFact } from '../records/index.js';
import { parseJson } from '../records/json.js';
import { holdsAnswer } from './answers.js';

const GOAL_FILE = /^(?:packages\/[^/]+\/)?goals\/([a-z0-9][a-z0-9-]*)\.lean$/;
const THEOREM = /(?<![^\s\]])(?:theorem|lemma)\s+/g;

/** Where a goal's theorem stands, for reports. It is read from the text, so that a queue is indexed with no Lean. */
function readPlace(path: string, raw: string): FileFact {
  const goal = GOAL_FILE.exec(path)![1]!;
  const text = normalise(raw);
  const keyword = [...mask(text).matchAll(THEOREM)].at(-1);
  const at = keyword ? keyword.index + keyword[0].length : 0;
  const name = keyword && new RegExp(`^${NAME}`, 'u').exec(text.slice(at))?.[0];
  const place = { goal, declaration: name ?? goal, line: text.slice(0, at).split('\n').length, position: 0 };
  return { kind: 'file', file: path, places: [place], errors: [] };
}

const NOTE = /^refutations\/([a-z0-9][a-z0-9-]*)\.json$/;
const Note = z.object({ values: z.string() });

/** In code points. The values may come from another machine, and are shown on one line. */
const MAX_VALUES = 1_000;

function readRefutation(path: string, text: string): Fact | undefined {
  const goal = NOTE.exec(path)?.[1];
  const note = parseJson(Note, text);
  if (goal === undefined || !note) return undefined;
  return {
    kind: 'note',
    goal,
    counterexample: [...note.values.replace(/\p{Cc}+/gu, ' ')].slice(0, MAX_VALUES).join(''),
  };
}

export function holdsFact(path: string): boolean {
  return holdsRecordFact(path) || NOTE.test(path) || GOAL_FILE.test(path) || holdsAnswer(path);
}

export function readFact(path: string, text: string): Fact | undefined {
  if (GOAL_FILE.test(path)) return readPlace(path, text);
  return NOTE.test(path) ? readRefutation(path, text) : readRecordFact(path, text);
}
