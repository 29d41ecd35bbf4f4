import { splitState } from '../../core/cycle/affinity.js';
import {
  POSITIONS_PER_LAYER,
  type DecompositionFact,
  type Fact,
  type GoalFact,
  type NoteFact,
} from '../../core/cycle/facts.js';
import type { GoalRow, Outcome, Schema } from '../schema.js';

export interface GoalNote {
  restsOn?: string[] | undefined;
  counterexample?: string | undefined;
  skipped?: string | undefined;
  /** Its statement was edited after it was proved or refuted. It is skipped until that edit is undone. */
  outdated?: 'proof' | 'refutation' | undefined;
}

interface GoalSources {
  id: string;
  facts: Fact[];
  place: Schema['places'] | undefined;
  parent: string | undefined;
  before: GoalRow | undefined;
  needsPlace: boolean;
  rowOf(id: string): GoalRow | undefined;
}

/** Later splits number their sub-lemmas onward, so the latest has the highest number. */
function latestSplit(facts: Fact[]): DecompositionFact | undefined {
  const highest = (split: DecompositionFact): number =>
    Math.max(...split.subs.map((sub) => Number(/\d+$/.exec(sub)?.[0] ?? 0)));
  return facts.filter((fact) => fact.kind === 'decomposition').sort((a, b) => highest(b) - highest(a))[0];
}

function outdatedAnswer(
  facts: Fact[],
  record: GoalFact | undefined,
  answers: NoteFact['answers'],
): GoalNote['outdated'] {
  if (!answers || record?.status === 'archived') return undefined;
  const { proof, refutation } = answers;
  const indexed = facts.filter((fact) => fact.kind === 'proved');
  if (indexed.length === 0) return record?.status === 'flagged' && !refutation ? 'refutation' : undefined;
  return proof === true || indexed.some(({ sha }) => sha === proof) ? undefined : 'proof';
}

function outcomeOf(facts: Fact[], record: GoalFact | undefined, note: GoalNote): Outcome {
  if (!record || note.skipped || note.outdated) return 'skipped';
  if (record.status === 'archived' || facts.some((fact) => fact.kind === 'proved')) return 'proved';
  if (record.status === 'flagged') return 'refuted';
  return note.restsOn ? 'conditional' : 'open';
}

/** A goal that reopens, loses its proof or has its last sub-lemma proved is new work, even in the same session. */
function isNewWork(before: GoalRow, after: GoalRow): boolean {
  if (!after.workable) return false;
  if (before.status === 'blocked' || (before.split !== 'done' && after.split === 'done')) return true;
  return after.outcome === 'open' && before.outcome !== 'open';
}

/** A goal's row, from what git says of it and the rows of its neighbours. Nothing when git says nothing. */
export function deriveGoal({ id, facts, place, parent, before, needsPlace, rowOf }: GoalSources): GoalRow | undefined {
  const record = facts.find((fact) => fact.kind === 'goal');
  if (!record && !place?.skipped) return undefined;
  const { restsOn, counterexample, answers }: Partial<NoteFact> = Object.assign(
    {},
    ...facts.filter((fact) => fact.kind === 'note'),
  );
  const outdated = outdatedAnswer(facts, record, answers);
  const note = { restsOn, counterexample, outdated, skipped: place?.skipped ?? undefined };
  const outcome = outcomeOf(facts, record, note);
  const above = parent === undefined ? undefined : rowOf(parent);
  // In a project, a sub-lemma matters only while its parent does.
  const wanted = above?.present === 1 && above.outcome !== 'proved' && above.outcome !== 'refuted';
  const present = record?.phase !== 'translate' && (!needsPlace || place !== undefined || wanted);
  const subs = latestSplit(facts)?.subs.map((sub) => rowOf(sub) ?? { outcome: 'open', affinity: 0 });
  const position = place?.position ?? above?.position ?? 0;
  const row: GoalRow = {
    id,
    status: record?.status ?? null,
    outcome,
    affinity: record?.affinity ?? 0,
    depth: record?.depth ?? 0,
    unproved_deps: [...new Set(record?.deps)].filter((dep) => rowOf(dep)?.outcome !== 'proved').length,
    parent: parent ?? null,
    root: above && above.depth < (record?.depth ?? 0) ? above.root : id,
    split: subs ? splitState(subs) : null,
    present: present ? 1 : 0,
    workable: present && record?.status === 'open' && outcome !== 'proved' && outcome !== 'skipped' ? 1 : 0,
    handled: before?.handled ?? 0,
    layer: Math.floor(position / POSITIONS_PER_LAYER),
    file: needsPlace ? (place?.file ?? above?.file ?? '') : '',
    position,
    note: Object.values(note).some(Boolean) ? JSON.stringify(note) : null,
  };
  return before && isNewWork(before, row) ? { ...row, handled: 0 } : row;
}
