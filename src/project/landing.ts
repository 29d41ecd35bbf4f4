import { recordEvent } from '../board/events.js';
import { parentsToReopen } from '../board/parents.js';
import { finishResults, waitingResults } from '../board/results.js';
import { readGoal } from '../board/selection.js';
import { VIABILITY_FLOOR } from '../core/affinity.js';
import type { Result } from '../core/result.js';
import { coalesced } from './coalesce.js';
import type { Draft } from './layout.js';
import type { Project } from './project.js';
import { reopen } from './records/index.js';

export type Target = Pick<Project, 'board' | 'store' | 'layout' | 'gate'>;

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
export function lander(project: Target & Pick<Project, 'remote'>): () => Promise<number> {
  return coalesced(() => project.remote?.land() ?? landLocally(project));
}
