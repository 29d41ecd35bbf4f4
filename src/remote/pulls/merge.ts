import { setTimeout as sleep } from 'node:timers/promises';
import { recordEvent } from '../../board/history/events.js';
import { mark } from '../../board/history/marks.js';
import type { Review } from '../../board/tasks/reviews.js';
import { decline } from './branch.js';
import type { PullRequestContext } from './context.js';

/** `rebuild`: the branch must be made again on the target branch as that is now. */
export type Merging = 'merged' | 'rebuild' | 'waiting' | 'declined';

/** Names the event, and the mark that counts how often GitHub has given the same reason. */
export const REFUSED = 'pull:refused';

/** After these, a later sweep asks again. */
const ASKS = 4;

/** Merges a review's own commit once GitHub allows it, if `stillSound` holds of the target branch just before. */
export async function tryMerge(
  desk: PullRequestContext,
  review: Review,
  stillSound: () => Promise<boolean>,
): Promise<Merging> {
  const { board, github, mirror, pauseMs } = desk;
  let pull = await github.read(review.pull!);
  const isSettling = (): boolean =>
    pull.state === 'open' && (pull.mergeability === 'unknown' || pull.tip !== review.tip);
  for (let asked = 1; asked < ASKS && isSettling(); asked++) {
    await sleep(pauseMs * asked);
    pull = await github.read(pull.number);
  }
  if (pull.state === 'closed') return decline(desk, review).then(() => 'declined');
  if (pull.state === 'open') {
    if (isSettling() || pull.mergeability === 'blocked' || pull.base !== mirror.branch) return 'waiting';
    await mirror.refresh();
    if (pull.mergeability === 'stale' || !(await stillSound())) return 'rebuild';
    const reason = await github.merge(pull.number, review.tip);
    if (reason !== undefined) {
      const isNew = (await mark(board, REFUSED, review.goal ?? review.branch, reason)) === 1;
      if (isNew) await recordEvent(board, REFUSED, review.goal, { pull: pull.number, reason });
      return 'waiting';
    }
  }
  await mirror.refresh();
  return 'merged';
}
