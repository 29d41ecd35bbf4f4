import * as z from 'zod';
import type { Fact } from '../core/cycle/facts.js';
import { parseJson } from '../records/json.js';

const NOTE = /^refutations\/([a-z0-9][a-z0-9-]*)\.json$/;
const Note = z.object({ values: z.string() });

/** In code points. The values may come from another machine, and are shown on one line. */
const MAX_VALUES = 1_000;

export const holdsRefutation = (path: string): boolean => NOTE.test(path);

export function readRefutation(path: string, text: string): Fact | undefined {
  const goal = NOTE.exec(path)?.[1];
  const note = parseJson(Note, text);
  if (goal === undefined || !note) return undefined;
  return {
    kind: 'note',
    goal,
    counterexample: [...note.values.replace(/\p{Cc}+/gu, ' ')].slice(0, MAX_VALUES).join(''),
  };
}
