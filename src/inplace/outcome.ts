import type { NoteFact } from '../core/cycle/facts.js';
import type { Draft, Tree } from '../git/tree.js';
import { editGoal } from '../records/goals.js';
import { flagRefuted, markProved, reopen, sha256, unprove } from '../records/index.js';
import { writeJson } from '../records/json.js';
import { parentOf } from './goals.js';
import { hasProof, readResults, writeResults, type GoalResults, type OpenDependency } from './results.js';

/** Two of a user's goals may have one statement, so an index record is named for the id. */
export const indexSha = (goal: string): string => sha256(goal);

type Unproved = OpenDependency & { isRefuted: boolean };

/** Those of a proof's dependencies that are not proved yet. */
export async function unprovedDependencies(tree: Tree, restsOn: OpenDependency[]): Promise<Unproved[]> {
  const unproved: Unproved[] = [];
  for (const dependency of restsOn) {
    const outcome = dependency.goal && (await readResults(tree, dependency.goal)).outcome;
    if (outcome !== 'proved') unproved.push({ ...dependency, isRefuted: outcome === 'refuted' });
  }
  return unproved;
}

function outcomeOf(results: GoalResults, waits: Unproved[]): GoalResults['outcome'] {
  if (results.refutation?.holds) return 'refuted';
  if (!results.proof?.holds || waits.some(({ isRefuted }) => isRefuted)) return undefined;
  return waits.length === 0 ? 'proved' : 'conditional';
}

function writeNote(draft: Draft, goal: string, note: Omit<NoteFact, 'kind' | 'goal'> | undefined): void {
  if (note) writeJson(draft, `notes/${goal}.json`, { kind: 'note', goal, ...note } satisfies NoteFact);
  else draft.remove(`notes/${goal}.json`);
}

async function writeRecords(draft: Draft, goal: string, { outcome, proof }: GoalResults): Promise<void> {
  if (outcome !== 'proved') await unprove(draft, goal);
  if (outcome === 'refuted') return flagRefuted(draft, goal);
  await editGoal(draft, goal, ({ status }) => (status === 'flagged' ? { status: 'open' } : {}));
  if (outcome === 'proved')
    await markProved(draft, { goal, run: proof!.run }, { sha: indexSha(goal), name: proof!.name });
}

/** A parent can be assembled once its sub-lemmas all have proofs, even conditional ones. */
async function reopenParent(draft: Draft, sub: string): Promise<void> {
  const parent = parentOf(sub);
  const subs = parent && (await readResults(draft, parent)).splits.at(-1)?.subs;
  if (!subs || !subs.includes(sub)) return;
  if ((await Promise.all(subs.map((id) => readResults(draft, id)))).every(hasProof)) await reopen(draft, parent);
}

/**
 * Brings the outcomes and records of these goals into line with their results, and then those of the goals that rest
 * on them. A goal is proved only after all that it rests on, so two goals never prove each other, unless both are in
 * `together`: the members of a `mutual` block that have passed the gate at once.
 */
export async function updateOutcomes(
  draft: Draft,
  goals: string[],
  together: ReadonlySet<string> = new Set(),
): Promise<void> {
  const queue = [...goals];
  for (const goal of queue) {
    const results = await readResults(draft, goal);
    const unproved = await unprovedDependencies(draft, results.proof?.restsOn ?? []);
    const waits = unproved.filter((dependency) => !(together.has(goal) && together.has(dependency.goal ?? '')));
    const outcome = outcomeOf(results, waits);
    if (outcome === 'refuted') writeNote(draft, goal, { counterexample: results.refutation!.refutation.values });
    else writeNote(draft, goal, outcome === 'conditional' ? { restsOn: waits.map(({ name }) => name) } : undefined);
    if (outcome === results.outcome) continue;
    const changed = { ...results, outcome };
    writeResults(draft, goal, changed);
    await writeRecords(draft, goal, changed);
    if (hasProof(changed)) await reopenParent(draft, goal);
    for (const dependent of results.dependents) queue.push(dependent);
  }
}
