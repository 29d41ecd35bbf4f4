import { randomUUID } from 'node:crypto';
import { replaceHolds } from '../../board/goals/foreignHolds.js';
import { dropResult, finishResults, savedResults } from '../../board/tasks/results.js';
import { allReviews, forgetReview, type Review } from '../../board/tasks/reviews.js';
import { acquireLock } from '../../board/database/locks.js';
import { GONE, statusOf, type LandingParts } from '../../layout/landing.js';
import { decline, goalOf, type PullRequestContext } from './branch.js';

const DAY_MS = 86_400_000;

/** Ends the review of each result that git shows on the target branch, or whose goal is proved or deleted there. */
export async function finishMerged(parts: LandingParts): Promise<void> {
  const { board, store } = parts;
  const runs = (await allReviews(board)).flatMap(({ saved, run_id }) => (saved ? run_id! : []));
  const tree = await store.head();
  const results = await savedResults(board, runs);
  const statuses = await Promise.all(results.map((result) => statusOf(parts, tree, result)));
  const settled = results.filter((_, index) => statuses[index] === 'settled');
  if (settled.length > 0) await finishResults(board, settled);
  for (const result of results.filter((_, index) => statuses[index] === 'gone')) await dropResult(board, result, GONE);
}

/** With automatic merging on, a sweep follows up a merged result. With it off, nothing else would. */
async function noteMerged(context: PullRequestContext, { branch, run_id, pull }: Review): Promise<void> {
  const { board, mirror, autoMerge } = context;
  if (run_id === null) return forgetReview(board, branch);
  if (autoMerge) return;
  await mirror.refresh();
  await finishMerged(context);
  // If it is still saved, a person merged the pull request without it, or reverted it at once.
  for (const result of await savedResults(board, [run_id]))
    await dropResult(board, result, `Pull request #${pull} is merged, and the target branch does not show it.`);
}

/** Notes others' open pull requests, and which of ours have been closed. One pod does so for all, and only reads. */
export async function watchPulls(context: PullRequestContext, everyMs: number): Promise<void> {
  const { board, github } = context;
  if (!(await acquireLock(board, 'pull-requests', randomUUID(), everyMs))) return;
  const before = await allReviews(board);
  const open = await github.listOpen();
  const ours = new Set([...before, ...(await allReviews(board))].map(({ branch }) => branch));
  // The holds lapse if they are never renewed, as when the token is revoked. Rounding to days spares most rewrites.
  const until = (Math.floor(Date.now() / DAY_MS) + 2) * DAY_MS;
  const holds = open.flatMap((pull) => {
    const goal = ours.has(pull.branch) ? undefined : goalOf(pull);
    return goal === undefined ? [] : { goal, holder: `pull request #${pull.number}`, until };
  });
  await replaceHolds(board, 'pull-request', holds);

  const numbers = new Set(open.map(({ number }) => number));
  for (const review of before) {
    const { pull, state, saved, run_id } = review;
    if (pull === null || state !== 'open' || numbers.has(pull) || (run_id !== null && !saved)) continue;
    const now = await github.read(pull);
    if (now.state === 'closed') await decline(context, review);
    else if (now.state === 'merged') await noteMerged(context, review);
  }
}
