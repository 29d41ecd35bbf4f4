import { POSITIONS_PER_LAYER, type FileFact, type NoteFact } from '../core/cycle/facts.js';
import type { Draft } from '../git/tree.js';
import { writeJson } from '../records/json.js';
import type { FileSurvey } from './snapshot.js';

export const filePath = (file: string): string => `files/${file}.json`;
const notePath = (goal: string): string => `notes/${goal}.json`;

/** Each of these files holds one `Fact`, as JSON. */
export function isOwnFact(path: string): boolean {
  return /^(?:files|notes)\/.*\.json$/s.test(path);
}

export function writeFileFact(draft: Draft, file: string, depth: number, survey: FileSurvey): void {
  const places = survey.goals.map(({ id, declaration: { name, line, skipped } }, index) => ({
    goal: id,
    declaration: name,
    line,
    position: depth * POSITIONS_PER_LAYER + index,
    skipped,
  }));
  const errors = survey.errors.map(({ line, column, message }) => `${line}:${column}: ${message}`);
  if (survey.problem !== undefined) errors.push(survey.problem);
  writeJson(draft, filePath(file), { kind: 'file', file, places, errors } satisfies FileFact);
}

export function writeNote(draft: Draft, goal: string, note: Omit<NoteFact, 'kind' | 'goal'> | undefined): void {
  if (note) writeJson(draft, notePath(goal), { kind: 'note', goal, ...note } satisfies NoteFact);
  else draft.remove(notePath(goal));
}
