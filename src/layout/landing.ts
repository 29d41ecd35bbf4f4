import { recordEvent } from '../board/history/events.js';
import { parentsToReopen } from '../board/goals/parents.js';
import { finishResults, waitingResults } from '../board/tasks/results.js';
import { readGoal } from '../board/goals/selection.js';
import { VIABILITY_FLOOR } from '../core/cycle/affinity.js';
import type { Result } from '../core/cycle/result.js';
import { coalesced } from '../core/coalesce.js';
import type { Draft } from '../git/tree.js';
import type { Board } from '../board/schema.js';
import type { Gate } from '../lean/gate.js';
import type { Layout } from './layout.js';
import type { IndexedStore } from './store.js';
import { reopen } from '../records/index.js';

export interface Target {
  board: Board;
  store: IndexedStore;
  layout: Layout;
  gate: Gate;
}

export async function reopenGoals(
  { board, store }: Pick<Target, 'board' | 'store'>,
  goals: string[],
  why: string,
): Promise<void> {
  if (goals.length === 0) return;
  await store.write(`Reopen ${goals.length === 1 ? goals[0] : `${goals.length} goals`}\n\n${why}`, async (draft) => {
    for (const goal of goals) await reopen(draft, goal);
  });
  for (const goal of goals) {
    // By pull request, it stays blocked until that is merged.
    if ((await readGoal(board, goal))?.status === 'open') await recordEvent(board, 'goal:reopened', goal, { why });
  }
}

/** A split is never a dead end. */
export async function reopenParents(project: Pick<Target, 'board' | 'store'>): Promise<void> {
  await reopenGoals(project, await parentsToReopen(project.board), 'Its split is over.');
}

export function commitMessage(results: Result[]): string {
  const lines = results.map((result) => `${result.finding.kind}: ${result.goal}`);
  return lines.length === 1 ? lines[0]! : `Land ${lines.length} results\n\n${lines.join('\n')}`;
}

export async function writeResult({ board, layout }: Target, draft: Draft, result: Result): Promise<void> {
  const subsProved = (await readGoal(board, result.goal))?.split === 'done';
  await layout.land(draft, result, subsProved ? { affinityFloor: VIABILITY_FLOOR } : {});
}

/** Each step can be repeated, so a crash between any two loses nothing and lands nothing twice. */
async function landLocally(project: Target): Promise<number> {
  for (let landed = 0; ;) {
    const results = await waitingResults(project.board);
    if (results.length === 0) return landed;
    await project.store.write(commitMessage(results), async (draft) => {
      for (const result of results) await writeResult(project, draft, result);
    });
    await reopenParents(project);
    await finishResults(project.board, results);
    landed += results.length;
  }
}

/** Lands every saved result, and says how many. Callers that arrive during a commit share the next one. */
export function lander(project: Target & { remote?: { land(): Promise<number> } | undefined }): () => Promise<number> {
  return coalesced(() => project.remote?.land() ?? landLocally(project));
}
