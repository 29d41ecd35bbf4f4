import { posix } from 'node:path';
import type { GoalFact } from '../core/cycle/facts.js';
import type { Draft, Tree } from '../git/tree.js';
import { NONE, parseRecord, renderRecord, setField, multilineBlock, type Fields } from './aisp.js';
import { readRecordFact } from './facts.js';
import { isId } from './values.js';

const DEMOTION = 10;

export interface GoalRecord extends GoalFact {
  src: string;
  lean: string;
  sha: string;
  difficulty: number;
  text: string;
}

export interface NewGoal {
  id: string;
  /** Paths from the repository's root. */
  src: string;
  lean: string;
  /** ISO 8601. */
  created: string;
  deps?: string[];
  depth?: number;
  difficulty?: number;
}

export const goalPath = (id: string): string => `goals/${id}.aisp`;

/** Characters that a field cannot hold are percent-encoded, so that any of the user's files can be named. */
const pathValue = (path: string): string =>
  path.replace(/^-/, './-').replace(/[{};\r\n\\"]|(?<=^.):/g, encodeURIComponent);

export function renderGoal({ id, src, lean, created, deps = [], depth, difficulty = 1 }: NewGoal): string {
  return renderRecord('goal', id, created, [
    multilineBlock('Ω:Goal', { id, phase: 'prove', status: 'open', difficulty }),
    multilineBlock('Σ:Source', { src: pathValue(src) }),
    multilineBlock('Γ:Deps', { deps: `⟨${deps.join(',')}⟩` }),
    multilineBlock('Λ:Artifact', { lean: pathValue(lean), sha: NONE, aff: 0, depth }),
  ]);
}

/** Writes an open goal's record, over any that is there. */
export function createGoal(draft: Draft, goal: NewGoal): void {
  draft.write(goalPath(goal.id), renderGoal(goal));
}

/** Nothing when the record is absent or malformed. */
export async function readGoal(tree: Tree, id: string): Promise<GoalRecord | undefined> {
  const text = isId(id) ? await tree.read(goalPath(id)) : undefined;
  const fact = text === undefined ? undefined : readRecordFact(goalPath(id), text);
  if (text === undefined || fact?.kind !== 'goal') return undefined;
  const { fields } = parseRecord(text);
  const [src = NONE, lean = NONE] = ['src', 'lean'].map((key) => posix.normalize(fields.get(key) ?? NONE));
  return { ...fact, src, lean, sha: fields.get('sha') ?? NONE, difficulty: Number(fields.get('difficulty')), text };
}

/** Sets the fields that `change` gives. A record that is absent or malformed is left as it is. */
export async function editGoal(draft: Draft, id: string, change: (goal: GoalRecord) => Fields): Promise<void> {
  const goal = await readGoal(draft, id);
  if (!goal) return;
  let { text } = goal;
  for (const [key, value] of Object.entries(change(goal))) {
    if (value !== undefined) text = setField(text, key, String(value));
  }
  if (text !== goal.text) draft.write(goalPath(id), text);
}

/** Whether its status still allows a result to change it. */
export function isUnsettled(goal: GoalRecord): boolean {
  return goal.status === 'open' || goal.status === 'blocked';
}

/** Takes 10 from the affinity, down to the floor if there is one. It never raises it. */
export function demote(draft: Draft, id: string, affinityFloor = -Infinity): Promise<void> {
  return editGoal(draft, id, (goal) => {
    const aff = Math.max(goal.affinity - DEMOTION, affinityFloor);
    return isUnsettled(goal) && aff < goal.affinity ? { aff } : {};
  });
}

export function flagRefuted(draft: Draft, id: string): Promise<void> {
  return editGoal(draft, id, (goal) => (isUnsettled(goal) ? { status: 'flagged' } : {}));
}

/** Opens a goal that is blocked, and leaves any other alone. */
export function reopen(draft: Draft, id: string): Promise<void> {
  return editGoal(draft, id, (goal) => (goal.status === 'blocked' ? { status: 'open' } : {}));
}
