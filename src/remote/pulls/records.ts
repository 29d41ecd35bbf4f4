import { readReview, type Review } from '../../board/tasks/reviews.js';
import { digest } from '../../tools/files.js';
import type { PendingDraft } from '../../git/draft.js';
import { ensurePull, putOnBranch, closeReview, type PullRequestContext } from './branch.js';
import { tryMerge } from './merge.js';
import { recordsBranch } from './names.js';

/** Merges a change of records. One that conflicts or has been added to is closed, and the sweep that wants it proposes it afresh. */
export async function mergeRecords(context: PullRequestContext, review: Review): Promise<void> {
  const isOurs = (await context.mirror.refresh()).get(review.branch) === review.tip;
  const outcome = isOurs ? await tryMerge(context, review, async () => true) : 'rebuild';
  if (outcome === 'merged' || outcome === 'rebuild') await closeReview(context, review);
}

/** Proposes a write that is no task's result, such as a parent's reopening. False when the target branch has moved. */
export async function proposeRecords(
  context: PullRequestContext,
  draft: PendingDraft,
  message: string,
): Promise<boolean> {
  const { board, mirror, store } = context;
  const { edits, base } = draft;
  if (edits.size === 0) return true;
  // The branch is named for the change, so that the same change is proposed only once.
  const before = await Promise.all(Array.from(edits.keys(), (path) => store.tree(base!).read(path)));
  const branch = recordsBranch(digest([before, [...edits]]).slice(0, 16));
  if ((await readReview(board, branch))?.pull) return true;
  await mirror.refresh();
  if ((await mirror.head()) !== base) return false;
  const pushed = await putOnBranch(context, { branch, run_id: null, goal: null }, draft, message);
  const review = pushed && (await ensurePull(context, pushed, message));
  if (review?.state === 'open' && context.autoMerge) await mergeRecords(context, review);
  return true;
}
