import { recordEvent } from '../../board/history/events.js';
import { dropResult, finishResults } from '../../board/tasks/results.js';
import { readReview, saveReview, type Review } from '../../board/tasks/reviews.js';
import { readTask } from '../../board/tasks/tasks.js';
import type { Result } from '../../core/cycle/result.js';
import { messageOf } from '../../core/errors.js';
import { landInBatches, recheckSaved, reopenParents, statusOf, writeResult } from '../../layout/landing.js';
import type { ResultStatus } from '../../layout/layout.js';
import { branchOf, closeReview, describeResult, ensurePull, putOnBranch, type PullRequestContext } from './branch.js';
import { tryMerge } from './merge.js';

/** A target branch that keeps moving is left to a later sweep. */
const MAX_BUILDS = 3;

export const statusNow = async (context: PullRequestContext, result: Result): Promise<ResultStatus> =>
  statusOf(context, await context.store.head(), result);

/** Ends the review of a result that the target branch has, or no longer needs. */
async function finish(context: PullRequestContext, result: Result): Promise<void> {
  await reopenParents(context);
  await finishResults(context.board, [result]);
  const review = await readReview(context.board, branchOf(result));
  // The result has landed even if this fails, and then `reconcile-branches` deletes the branch.
  if (!review) return;
  await closeReview(context, review).catch((error: unknown) =>
    recordEvent(context.board, 'pull:not-closed', result.goal, {
      reason: `Its branch is left for a sweep: ${messageOf(error)}`,
    }),
  );
}

/**
 * Gives up a result that cannot land. If it has a branch, it is only marked, and a backward sweep discards it. With
 * automatic merging off no sweep would, so it is dropped at once: no person has a pull request to act on by then.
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

/** Puts a result on its branch, checked against the target branch's head. Nothing when it has landed, or cannot. */
async function build(
  context: PullRequestContext,
  saved: Result,
): Promise<{ result: Result; review: Review } | undefined> {
  for (let result = saved; ;) {
    const checked = await recheckSaved(context, result);
    if ('reason' in checked) return giveUp(context, result, 'unsound', checked.reason);
    result = checked;
    const draft = await context.mirror.draft();
    const status = await statusOf(context, draft, result);
    if (status === 'settled') return void (await finish(context, result));
    if (status !== 'current') continue;
    await writeResult(context, draft, result);
    const subject = { branch: branchOf(result), run_id: result.run.id, goal: result.goal };
    const review = await putOnBranch(context, subject, draft, describeResult(result));
    return review ? { result, review } : giveUp(context, result, 'empty', 'It adds nothing to the target branch.');
  }
}

/** Takes a saved result as far as it can go now: to its branch, a pull request and the target branch. Safe to repeat. */
async function advance(context: PullRequestContext, saved: Result): Promise<void> {
  const known = await readReview(context.board, branchOf(saved));
  const tip = context.mirror.heads?.get(branchOf(saved));
  // Deleting its branch closes a pull request, which a push must not undo unasked.
  const isBuilt = known && (tip === known.tip || (tip === undefined && known.pull !== null && known.state === 'open'));
  const isCurrent = isBuilt && (await statusNow(context, saved)) === 'current';
  let built = isCurrent ? { result: saved, review: known } : await build(context, saved);
  for (let builds = 1; built; builds++) {
    const { result } = built;
    let { review } = built;
    if (review.pull === null || review.state === 'declined')
      review = await ensurePull(context, review, describeResult(result));
    if (review.state !== 'open' || !context.autoMerge) return;
    if ((await readTask(context.board, result.goal))?.state !== 'in-review') return;
    const outcome = await tryMerge(context, review, async () => (await statusNow(context, result)) === 'current');
    if (outcome === 'merged') {
      if ((await statusNow(context, result)) === 'settled') return finish(context, result);
      return giveUp(context, result, 'empty', 'Its pull request is merged, and the target branch does not show it.');
    }
    if (outcome !== 'rebuild' || builds === MAX_BUILDS) return;
    built = await build(context, result);
  }
}

/** One result's fault, such as a branch that the remote refuses, holds up no other. The first is thrown afterwards. */
export function advanceAll(context: PullRequestContext, results: Result[]): Promise<void> {
  return landInBatches(context.board, results, 1, ([result]) => advance(context, result!));
}
