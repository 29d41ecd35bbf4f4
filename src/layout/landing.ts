import { recordEvent } from '../board/history/events.js';
import { parentsToReopen } from '../board/goals/parents.js';
import { BATCH, deferResult, finishResults, savedResults, waitingRuns } from '../board/tasks/results.js';
import { readGoal } from '../board/goals/selection.js';
import { VIABILITY_FLOOR } from '../core/cycle/affinity.js';
import type { Result } from '../core/cycle/result.js';
import { coalesced } from '../core/coalesce.js';
import { InfrastructureError, messageOf } from '../core/errors.js';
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

/** One result cannot land, for a reason of its own. It stays saved, and sweeps try it again. */
export class Unlandable extends InfrastructureError {}

export async function writeResult({ board, layout }: Target, draft: Draft, result: Result): Promise<void> {
  const subsProved = (await readGoal(board, result.goal))?.split === 'done';
  await layout.land(draft, result, subsProved ? { affinityFloor: VIABILITY_FLOOR } : {}).catch((cause: unknown) => {
    if (cause instanceof InfrastructureError) throw cause;
    throw new Unlandable(`The result for ${result.goal} is kept, but cannot be written: ${messageOf(cause)}`, {
      cause,
    });
  });
}

/** When git or the remote refuses this many results one by one, it would refuse the rest too. */
const MAX_REFUSALS = 3;

/**
 * Lands results in batches of at most `size`. A batch that fails is halved until the results at fault are alone. Those
 * stay saved, behind the rest, and their error is thrown once the others have landed.
 */
export async function landInBatches(
  board: Board,
  results: Result[],
  size: number,
  land: (batch: Result[]) => Promise<void>,
): Promise<void> {
  const unlandable: unknown[] = [];
  const refusals: unknown[] = [];
  async function attempt(batch: Result[]): Promise<void> {
    if (batch.length === 0 || refusals.length === MAX_REFUSALS) return;
    try {
      if (batch.length <= size) return await land(batch);
    } catch (error) {
      if (batch.length === 1) {
        (error instanceof Unlandable ? unlandable : refusals).push(error);
        return deferResult(board, batch[0]!, messageOf(error));
      }
    }
    const runs = batch.map(({ run }) => run.id);
    // Read again, since a try that failed may have finished or replaced some.
    for (const half of [runs.splice(0, runs.length / 2), runs]) await attempt(await savedResults(board, half));
  }
  await attempt(results);
  for (const error of [...refusals, ...unlandable]) throw error;
}

/** Each step can be repeated, so a crash between any two loses nothing and lands nothing twice. */
async function landLocally(project: Target): Promise<number> {
  const { board, store } = project;
  const results = await savedResults(board, await waitingRuns(board));
  await landInBatches(board, results, BATCH, async (batch) => {
    await store.write(commitMessage(batch), async (draft) => {
      for (const result of batch) await writeResult(project, draft, result);
    });
    await reopenParents(project);
    await finishResults(board, batch);
  });
  return results.length;
}

/** Lands every saved result, and says how many. Callers that arrive during a commit share the next one. */
export function lander(project: Target & { remote?: { land(): Promise<number> } | undefined }): () => Promise<number> {
  return coalesced(() => project.remote?.land() ?? landLocally(project));
}
