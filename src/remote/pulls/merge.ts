import { setTimeout as sleep } from 'node:timers/promises';
import { recordOnce } from '../../board/history/repeats.js';
import { readReview, type Review } from '../../board/tasks/reviews.js';
import type { PendingDraft } from '../../git/draft.js';
import { digest } from '../../tools/files.js';
import type { PullDetails } from '../github/index.js';
import { closeReview, decline, ensurePull, putOnBranch, recordsBranch, type PullRequestContext } from './branch.js';

/** `rebuild`: the branch must be made again on the target branch as that is now. */
type MergeOutcome = 'merged' | 'rebuild' | 'waiting' | 'declined';

/** Names the event, and the mark that counts how often GitHub has given the same reason. */
export const REFUSED = 'pull:refused';

/** How often GitHub is asked whether a pull request can be merged, before that is left to a later sweep. */
const MAX_ASKS = 4;

/** How long CI is given to report its first check on a new head. */
const CI_START_MS = 120_000;
const CHECKS_FAILED = 'pull:checks-failed';

/** A change of records has no goal, so its branch tells its events from another's. */
function recordWhyUnmerged(
  { board }: PullRequestContext,
  type: string,
  { goal, branch, pull }: Review,
  reason: string,
  signature = reason,
): Promise<void> {
  return recordOnce(board, type, goal, signature, { pull, reason }, goal ?? branch);
}

async function expectsChecks({ github, store }: PullRequestContext): Promise<boolean> {
  return (await (await store.head()).list('.github/workflows')).length > 0 || github.usesChecks();
}

/** Whether an open pull request waits for a review, or for a check, required or not. A failed check gets one event. */
export async function isBlocked(
  context: PullRequestContext,
  review: Review,
  pull: PullDetails,
  { dryRun = false } = {},
): Promise<boolean> {
  const checks = await context.github.checks(pull.tip);
  // It has to be rebuilt, and then its checks run again.
  if (pull.mergeability === 'stale') return false;
  const failed = checks.flatMap(({ name, state }) => (state === 'failed' ? name : [])).sort();
  if (failed.length > 0 && !dryRun) {
    const reason = `Pull request #${pull.number} is not merged while these checks fail: ${JSON.stringify(failed)}.`;
    await recordWhyUnmerged(context, CHECKS_FAILED, review, reason, pull.tip + reason);
  }
  if (pull.mergeability === 'blocked' || checks.some(({ state }) => state !== 'passed')) return true;
  // GitHub calls a pull request clean until the first check is reported.
  return checks.length === 0 && pull.quietMs < CI_START_MS && expectsChecks(context);
}

/** Merges a review's own commit once nothing blocks it. `stillSound` is asked last, of the target branch as it is then. */
export async function tryMerge(
  context: PullRequestContext,
  review: Review,
  stillSound: () => Promise<boolean>,
): Promise<MergeOutcome> {
  const { github, mirror, pauseMs } = context;
  let pull = await github.read(review.pull!);
  const isSettling = (): boolean =>
    pull.state === 'open' && (pull.mergeability === 'unknown' || pull.tip !== review.tip);
  for (let asked = 1; asked < MAX_ASKS && isSettling(); asked++) {
    await sleep(pauseMs * asked);
    pull = await github.read(pull.number);
  }
  if (pull.state === 'closed') return decline(context, review).then(() => 'declined');
  if (pull.state === 'open') {
    if (isSettling() || pull.base !== mirror.branch || (await isBlocked(context, review, pull))) return 'waiting';
    await mirror.refresh();
    if (pull.mergeability === 'stale' || !(await stillSound())) return 'rebuild';
    const reason = await github.merge(pull.number, review.tip);
    if (reason !== undefined) {
      await recordWhyUnmerged(context, REFUSED, review, reason);
      return 'waiting';
    }
  }
  await mirror.refresh();
  return 'merged';
}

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
  const { board, mirror } = context;
  const { edits, base } = draft;
  if (edits.size === 0) return true;
  // The branch is named for the change, so that the same change is proposed only once.
  const before = await Promise.all(Array.from(edits.keys(), (path) => mirror.tree(base!).read(path)));
  const branch = recordsBranch(digest([before, [...edits]]).slice(0, 16));
  if ((await readReview(board, branch))?.pull) return true;
  await mirror.refresh();
  if ((await mirror.head()) !== base) return false;
  const pushed = await putOnBranch(context, { branch, run_id: null, goal: null }, draft, message);
  const review = pushed && (await ensurePull(context, pushed, message));
  if (review?.state === 'open' && context.autoMerge) await mergeRecords(context, review);
  return true;
}
