import { recordEvent } from '../board/events.js';
import { parentsToReopen } from '../board/parents.js';
import { finishResults, waitingResults } from '../board/results.js';
import { readGoal } from '../board/selection.js';
import { VIABILITY_FLOOR } from '../core/affinity.js';
import type { Result } from '../core/result.js';
import type { Project } from './project.js';
import { reopen } from './records/index.js';

type Target = Pick<Project, 'board' | 'store' | 'layout'>;

export async function reopenGoals({ board, store }: Target, goals: string[], why: string): Promise<void> {
  if (goals.length === 0) return;
  await store.write(`Reopen ${goals.length === 1 ? goals[0] : `${goals.length} goals`}\n\n${why}`, async (draft) => {
    for (const goal of goals) await reopen(draft, goal);
  });
  for (const goal of goals) await recordEvent(board, 'goal:reopened', goal, { why });
}

/** A split is never a dead end. */
export async function reopenParents(project: Target): Promise<void> {
  await reopenGoals(project, await parentsToReopen(project.board), 'Its split is over.');
}

function commitMessage(results: Result[]): string {
  const lines = results.map((result) => `${result.finding.kind}: ${result.goal}`);
  return lines.length === 1 ? lines[0]! : `Land ${lines.length} results\n\n${lines.join('\n')}`;
}

/** Each step can be repeated, so a crash between any two loses nothing and lands nothing twice. */
async function landBatch(project: Target, results: Result[]): Promise<void> {
  const { board, store, layout } = project;
  await store.write(commitMessage(results), async (draft) => {
    for (const result of results) {
      const subsProved = (await readGoal(board, result.goal))?.split === 'done';
      await layout.land(draft, result, subsProved ? { affinityFloor: VIABILITY_FLOOR } : {});
    }
  });
  await reopenParents(project);
  await finishResults(board, results);
}

/** Lands every saved result, and says how many. Callers that arrive during a commit share the next one. */
export function lander(project: Target): () => Promise<number> {
  let running: Promise<unknown> = Promise.resolve();
  let next: Promise<number> | undefined;

  async function landAll(): Promise<number> {
    next = undefined;
    let landed = 0;
    for (
      let batch = await waitingResults(project.board);
      batch.length > 0;
      batch = await waitingResults(project.board)
    ) {
      await landBatch(project, batch);
      landed += batch.length;
    }
    return landed;
  }

  return () => (next ??= running = running.then(landAll, landAll)) as Promise<number>;
}
