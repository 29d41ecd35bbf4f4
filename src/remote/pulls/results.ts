import { recordEvent } from '../../board/history/events.js';
import { dropResult, finishResults } from '../../board/tasks/results.js';
import { readReview, saveReview, type Review } from '../../board/tasks/reviews.js';
import { readTask } from '../../board/tasks/tasks.js';
import type { Result } from '../../core/cycle/result.js';
import { landInBatches, recheckSaved, reopenParents, statusOf, writeResult } from '../../layout/landing.js';
import type { ResultStatus } from '../../layout/layout.js';
import { ensurePull, putOnBranch, retire } from './branch.js';
import type { PullRequestContext } from './context.js';
import { tryMerge } from './merge.js';
import { branchOf, messageOf } from './wording.js';

/** A target branch that keeps moving is left to a later sweep. */
const MAX_BUILDS = 3;

export const standingNow = async (desk: PullRequestContext, result: Result): Promise<ResultStatus> =>
  statusOf(desk, await desk.store.head(), result);

export async function finish(desk: PullRequestContext, result: Result): Promise<void> {
  await reopenParents(desk);
  await finishResults(desk.board, [result]);
  const review = await readReview(desk.board, branchOf(result));
  // The result has landed whatever becomes of its branch, which a sweep prunes otherwise.
  if (review) await retire(desk, review).catch(() => undefined);
}

/**
 * A result that has reached a branch is taken back by a sweep, with its triple proof. With automatic merging off no
 * sweep would, and this is reached only before a person has a pull request to act on.
 */
async function giveUp(
  { board, autoMerge }: PullRequestContext,
  result: Result,
  state: 'unsound' | 'empty',
  reason: string,
): Promise<undefined> {
  const review = await readReview(board, branchOf(result));
  if (!review || !autoMerge) return void (await dropResult(board, result, reason));
  await saveReview(board, { ...review, state });
  await recordEvent(board, 'pull:stuck', result.goal, { pull: review.pull, reason });
  return undefined;
}

/** Puts a result on its branch, on top of the target branch and checked against that. Nothing when it cannot be. */
async function build(desk: PullRequestContext, saved: Result): Promise<{ result: Result; review: Review } | undefined> {
  for (let result = saved; ;) {
    const checked = await recheckSaved(desk, result);
    if ('reason' in checked) return giveUp(desk, result, 'unsound', checked.reason);
    result = checked;
    const draft = desk.view.draft(await desk.mirror.head());
    const status = await statusOf(desk, draft, result);
    if (status === 'settled') return void (await finish(desk, result));
    if (status !== 'current') continue;
    await writeResult(desk, draft, result);
    const subject = { branch: branchOf(result), run_id: result.run.id, goal: result.goal };
    const review = await putOnBranch(desk, subject, draft, messageOf(result));
    return review ? { result, review } : giveUp(desk, result, 'empty', 'It adds nothing to the target branch.');
  }
}

/** Takes a saved result as far as it can go now: to its branch, a pull request and the target branch. Safe to repeat. */
async function advance(desk: PullRequestContext, saved: Result): Promise<void> {
  const known = await readReview(desk.board, branchOf(saved));
  const tip = desk.mirror.seen()?.get(branchOf(saved));
  // Deleting its branch closes a pull request, which a push must not undo unasked.
  const isBuilt = known && (tip === known.tip || (tip === undefined && known.pull !== null && known.state === 'open'));
  const isCurrent = isBuilt && (await standingNow(desk, saved)) === 'current';
  let built = isCurrent ? { result: saved, review: known } : await build(desk, saved);
  for (let builds = 1; built; builds++) {
    const { result } = built;
    let { review } = built;
    if (review.pull === null || review.state === 'declined') review = await ensurePull(desk, review, messageOf(result));
    if (review.state !== 'open' || !desk.autoMerge) return;
    if ((await readTask(desk.board, result.goal))?.state !== 'in-review') return;
    const merging = await tryMerge(desk, review, async () => (await standingNow(desk, result)) === 'current');
    if (merging === 'merged') {
      if ((await standingNow(desk, result)) === 'settled') return finish(desk, result);
      return giveUp(desk, result, 'empty', 'Its pull request is merged, and the target branch does not show it.');
    }
    if (merging !== 'rebuild' || builds === MAX_BUILDS) return;
    built = await build(desk, result);
  }
}

/** One result's fault, such as a branch that the remote refuses, holds up no other. The first is thrown afterwards. */
export function advanceAll(desk: PullRequestContext, results: Result[]): Promise<void> {
  return landInBatches(desk.board, results, 1, ([result]) => advance(desk, result!));
}
