import type { Draft, Tree } from '../git/tree.js';
import { draftStore, keepDemotions, pastRuns } from '../layout/adopt.js';
import { goalPath, readGoal } from '../records/index.js';
import { queueLayout } from './index.js';
import { stashUnchecked, withStashed } from './merge/stash.js';
import { landAgain, withAnswers, type Queue } from './recheck.js';
import { SNAPSHOT, unapplied } from './state.js';

/**
 * Fills an empty draft with the working tree, and the unapplied results of a tree that is not trusted. Each passes the
 * gate and lands anew, in the order in which it was found, so no Lean file of that tree is kept as it stands.
 */
export async function adoptQueue(
  options: Omit<Queue, 'store'> & { report(line: string): void },
  tree: Tree,
  draft: Draft,
): Promise<void> {
  const old = await withStashed(tree);
  const queue = { ...options, store: draftStore(draft) };
  const layout = queueLayout(queue);
  await layout.sync();
  const pending = await unapplied(old);
  const unedited: string[] = [];
  for (const goal of pending.flatMap((path) => /^goals\/([^/]+)\.aisp$/.exec(path)?.[1] ?? [])) {
    if ((await draft.read(goalPath(goal))) === (await old.read(`${SNAPSHOT}/${goalPath(goal)}`))) unedited.push(goal);
  }
  const runs = await pastRuns(old, pending);
  const answers = new Set(await withAnswers(old, runs));
  const waiting = new Set<string>();
  for (const past of runs) {
    const { path, goal } = past;
    if ((await draft.read(path)) !== undefined) continue;
    if (!answers.has(past) && (await readGoal(draft, goal))) draft.write(path, (await old.read(path))!);
    else if (!(await landAgain(queue, layout, old, past))) waiting.add(goal);
  }
  for (const goal of unedited) await keepDemotions(old, draft, goal);
  if (waiting.size === 0) return;
  await stashUnchecked(old, draft, pending);
  const named = [...waiting].slice(0, 10).join(', ') + (waiting.size > 10 ? ` and ${waiting.size - 10} more` : '');
  options.report(
    `Results for ${named} did not pass the gate again. They wait for a change to their goal or the dependencies.`,
  );
}
