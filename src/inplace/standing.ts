import type { Draft, Tree } from '../git/tree.js';
import { editGoal } from '../records/goals.js';
import { flagRefuted, markProved, reopen, sha256, unprove } from '../records/index.js';
import { writeNote } from './facts.js';
import { parentOf } from './goals.js';
import { changeKept, hasProof, readKept, type Kept, type Rest } from './kept.js';

/** Two of a user's goals may have one statement, so an index record is named for the id. */
export const indexSha = (goal: string): string => sha256(goal);

/** What a goal's proof rests on that is not proved yet. */
export async function awaited(tree: Tree, restsOn: Rest[]): Promise<(Rest & { isRefuted: boolean })[]> {
  const rests = await Promise.all(
    restsOn.map(async (rest) => ({ rest, standing: rest.goal && (await readKept(tree, rest.goal)).standing })),
  );
  return rests.flatMap(({ rest, standing }) =>
    standing === 'proved' ? [] : { ...rest, isRefuted: standing === 'refuted' },
  );
}

function standingOf(kept: Kept, waits: { isRefuted: boolean }[]): Kept['standing'] {
  if (kept.refutation?.holds) return 'refuted';
  if (!kept.proof?.holds || waits.some(({ isRefuted }) => isRefuted)) return undefined;
  return waits.length === 0 ? 'proved' : 'conditional';
}

async function writeRecords(draft: Draft, goal: string, { standing, proof }: Kept): Promise<void> {
  if (standing !== 'proved') await unprove(draft, goal);
  if (standing === 'refuted') return flagRefuted(draft, goal);
  await editGoal(draft, goal, ({ status }) => (status === 'flagged' ? { status: 'open' } : {}));
  if (standing === 'proved')
    await markProved(draft, { goal, run: proof!.run }, { sha: indexSha(goal), name: proof!.name });
}

/** A parent can be assembled once its sub-lemmas all have proofs, even conditional ones. */
async function freeParent(draft: Draft, sub: string): Promise<void> {
  const parent = parentOf(sub);
  const subs = parent && (await readKept(draft, parent)).splits.at(-1)?.subs;
  if (!subs || !subs.includes(sub)) return;
  if ((await Promise.all(subs.map((id) => readKept(draft, id)))).every(hasProof)) await reopen(draft, parent);
}

/**
 * Brings the standing and records of these goals into line with their results, and then those of the goals that rest
 * on them. A goal is proved only after all that it rests on, so two never prove each other unless they are given as
 * having been checked `together`.
 */
export async function restate(draft: Draft, goals: string[], together: ReadonlySet<string> = new Set()): Promise<void> {
  const queue = [...goals];
  for (const goal of queue) {
    const kept = await readKept(draft, goal);
    const unproved = await awaited(draft, kept.proof?.restsOn ?? []);
    const waits = unproved.filter((rest) => !(together.has(goal) && together.has(rest.goal ?? '')));
    const standing = standingOf(kept, waits);
    if (standing === 'refuted') writeNote(draft, goal, { counterexample: kept.refutation!.refutation.values });
    else writeNote(draft, goal, standing === 'conditional' ? { restsOn: waits.map(({ name }) => name) } : undefined);
    if (standing === kept.standing) continue;
    const changed = await changeKept(draft, goal, (next) => (next.standing = standing));
    await writeRecords(draft, goal, changed);
    if (hasProof(changed)) await freeParent(draft, goal);
    for (const dependent of kept.dependents) queue.push(dependent);
  }
}
