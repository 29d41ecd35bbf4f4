import { readReview, type Review } from '../../board/tasks/reviews.js';
import { digest } from '../../tools/files.js';
import type { PendingDraft } from '../../git/draft.js';
import type { Send } from '../store.js';
import { ensurePull, putOnBranch, retire } from './branch.js';
import type { PullRequestContext } from './context.js';
import { tryMerge } from './merge.js';
import { recordsBranch } from './wording.js';

/** One that conflicts, or has been added to, is closed. Whatever made the change makes it again, from the records as they are then. */
export async function mergeRecords(desk: PullRequestContext, review: Review): Promise<void> {
  const isOurs = (await desk.mirror.refresh()).get(review.branch) === review.tip;
  const merging = isOurs ? await tryMerge(desk, review, async () => true) : 'rebuild';
  if (merging === 'merged' || merging === 'rebuild') await retire(desk, review);
}

/** A write that is no task's result, such as a parent's reopening. Its branch is named for its content, so it is proposed once. */
export function byPullRequest(deskOf: () => PullRequestContext): Send {
  return async (draft, base, message) => {
    const desk = deskOf();
    const { edits } = draft as PendingDraft;
    if (edits.size === 0) return true;
    const before = await Promise.all(Array.from(edits.keys(), (path) => desk.view.tree(base).read(path)));
    const branch = recordsBranch(digest([before, [...edits]]).slice(0, 16));
    const known = await readReview(desk.board, branch);
    if (known?.pull) return true;
    await desk.mirror.refresh();
    if ((await desk.mirror.head()) !== base) return false;
    const pushed = await putOnBranch(desk, { branch, run_id: null, goal: null }, draft, message);
    const review = pushed && (await ensurePull(desk, pushed, message));
    if (review?.state === 'open' && desk.autoMerge) await mergeRecords(desk, review);
    return true;
  };
}
