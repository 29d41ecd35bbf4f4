import { clearRepeats, readRepeats } from '../../board/history/repeats.js';
import type { Task } from '../../board/schema.js';
import { discardResult, savedResults } from '../../board/tasks/results.js';
import { allReviews, type Review } from '../../board/tasks/reviews.js';
import { quietTasks } from '../../board/tasks/tasks.js';
import type { Result } from '../../core/cycle/result.js';
import { runGit } from '../../git/run.js';
import { closeReview, type PullRequestContext } from '../../remote/pulls/branch.js';
import { isBlocked, mergeRecords, REFUSED } from '../../remote/pulls/merge.js';
import { advanceAll, statusNow } from '../../remote/pulls/results.js';
import { skipsGrace } from '../sweep.js';
import type { Anomaly, BackwardMove, BackwardSweep, RepairSweep, SweepPass } from '../sweep.js';

/** A task in review whose result has a branch. */
interface Proposal {
  goal: string;
  task: Task;
  review: Review;
  result: Result;
}

const MAX_REFUSALS = 5;

/** For use once something has been found, which happens only when results land by pull request. */
const pullsOf = ({ project }: SweepPass): PullRequestContext => project.remote!.pulls!;

const reviewsOf = async ({ project }: SweepPass): ReturnType<typeof allReviews> =>
  project.remote?.pulls ? allReviews(project.board) : [];

const isOpen = ({ state, pull }: Review): boolean => state === 'open' && pull !== null;

/** The proposals that have gone quiet. If there are any, the mirror is refreshed first. */
async function proposals(pass: SweepPass): Promise<Proposal[]> {
  const { board } = pass.project;
  const reviews = new Map((await reviewsOf(pass)).map((review) => [review.run_id, review]));
  if (reviews.size === 0) return [];
  const quiet = await quietTasks(board, ['in-review'], skipsGrace(pass) ? 0 : pass.settings.reviewGraceSeconds);
  const tasks = new Map(quiet.flatMap((task) => (reviews.get(task.run_id)?.saved ? [[task.run_id!, task]] : [])));
  if (tasks.size > 0) await pullsOf(pass).mirror.refresh();
  return (await savedResults(board, [...tasks.keys()])).map((result) => {
    return { goal: result.goal, task: tasks.get(result.run.id)!, review: reviews.get(result.run.id)!, result };
  });
}

/** Why a pull request needs attention. False while it waits for a check or a review. */
async function whyDue(pass: SweepPass, review: Review): Promise<string | false> {
  const pull = await pullsOf(pass).github.read(review.pull!);
  const { state, mergeability, number } = pull;
  if (state !== 'open') return `Pull request #${number} has been ${state}.`;
  if (mergeability === 'stale') return `Pull request #${number} must be brought up to date.`;
  return (
    !(await isBlocked(pullsOf(pass), review, pull, pass)) && `Pull request #${number} waits for no check or review.`
  );
}

/** What an open pull request needs next, if anything. */
async function nextStep(
  pass: SweepPass,
  { review, result }: Proposal,
): Promise<[stage: string, reason: string | false]> {
  const status = await statusNow(pullsOf(pass), result);
  // This only follows git, so it is done with automatic merging off too.
  if (status === 'settled')
    return ['finalize-merged', 'The target branch holds its result, or has settled its goal without it.'];
  if (!pass.settings.autoMerge || !isOpen(review)) return ['', false];
  if ((pullsOf(pass).mirror.heads?.get(review.branch) ?? review.tip) !== review.tip)
    return ['reanchor-branch', 'Its branch carries commits that are not its own.'];
  if (status !== 'current') return ['revive-failed-gate', 'The target branch has changed what it was checked against.'];
  return ['merge-pull-request', await whyDue(pass, review)];
}

/** Takes each proposed result as far as it can go: rebuilt if need be, merged, and finished. */
export const openPullRequests: RepairSweep<Anomaly & Proposal> = {
  stages: ['finalize-merged', 'reanchor-branch', 'revive-failed-gate', 'merge-pull-request'],
  kind: 'repair',
  async find(pass) {
    const found = [];
    for (const one of await proposals(pass)) {
      const [stage, reason] = await nextStep(pass, one);
      if (reason) found.push({ ...one, stage, reason });
    }
    return found;
  },
  async act(pass, found) {
    const results = found.map(({ result }) => result);
    await advanceAll(pullsOf(pass), results);
  },
};

/** The same for a pull request that changes records, and has no task. */
export const recordChanges: RepairSweep<Anomaly & { review: Review }> = {
  stages: ['merge-records'],
  kind: 'repair',
  async find(pass) {
    const found = [];
    for (const review of pass.settings.autoMerge ? await reviewsOf(pass) : []) {
      const reason = review.run_id === null && isOpen(review) && (await whyDue(pass, review));
      if (reason) found.push({ goal: null, review, reason });
    }
    return found;
  },
  async act(pass, found) {
    for (const { review } of found) await mergeRecords(pullsOf(pass), review);
  },
};

/** Branches of runs that have landed, which the board does not know, as after it was rebuilt. */
async function forgottenBranches({ mirror, store }: PullRequestContext, known: Set<string>): Promise<Review[]> {
  const found: Review[] = [];
  for (const [branch, tip] of mirror.heads ?? []) {
    const [, goal, run_id] = /^unsorry\/([a-z0-9-]+)\/([a-z0-9-]+)$/.exec(branch) ?? [];
    if (!goal || !run_id || known.has(branch)) continue;
    const records = await (await store.head()).list('proof-runs', `${goal}.`);
    if (!records.some((path) => path.endsWith(`.${run_id}.aisp`))) continue;
    await mirror.ensureCommit(tip, 'review');
    // A commit that someone else has put on top may not have landed.
    const committer = (await runGit(['log', '-1', '--format=%ce', tip, '--'], mirror.repo)).trim();
    if (committer === 'unsorry@localhost') found.push({ branch, goal, run_id, tip, pull: null, state: 'open' });
  }
  return found;
}

export const spentBranches: RepairSweep<Anomaly & { review: Review }> = {
  stages: ['reconcile-branches'],
  kind: 'repair',
  async find(pass) {
    if (!pass.project.remote?.pulls) return [];
    const reviews = await reviewsOf(pass);
    const over = reviews.filter(({ run_id, saved }) => run_id !== null && !saved);
    const spent = [...over, ...(await forgottenBranches(pullsOf(pass), new Set(reviews.map(({ branch }) => branch))))];
    return spent.map((review) => ({ goal: review.goal, review, reason: `${review.branch} has nothing left to land.` }));
  },
  async act(pass, found) {
    for (const { review } of found) await closeReview(pullsOf(pass), review);
  },
};

/** Proposals that cannot be merged. A discarded result stays in the event log, and `spentBranches` closes its pull request. */
export const failedProposals: BackwardSweep = {
  stages: ['reclaim-pr-conflict', 'reclaim-self-owned-branch-conflict', 'finalize-no-op-review', 'review-stall'],
  kind: 'backward',
  grace: (settings) => settings.reviewGraceSeconds,
  async find(pass) {
    const quiet = pass.settings.autoMerge ? await proposals(pass) : [];
    const goals = quiet.map(({ goal }) => goal);
    const refusals = await readRepeats(pass.project.board, REFUSED, goals);
    return quiet.flatMap(({ task, review: { state, pull } }): BackwardMove | [] => {
      const discard = (stage: string, reason: string): BackwardMove => ({ stage, task, to: 'todo', reason });
      const unsound = 'cannot be rebuilt: its result no longer holds on the target branch.';
      if (state === 'unsound' && pull !== null) return discard('reclaim-pr-conflict', `Its pull request ${unsound}`);
      if (state === 'unsound') return discard('reclaim-self-owned-branch-conflict', `Its branch ${unsound}`);
      if (state === 'empty')
        return discard(
          'finalize-no-op-review',
          'Its pull request was merged and added nothing, so the goal is still open.',
        );
      const { count = 0, signature } = refusals.get(task.goal) ?? {};
      const reason = `Its result is kept, but merging #${pull} was refused ${count} times. ${signature}`;
      return count >= MAX_REFUSALS ? { stage: 'review-stall', task, to: 'paused', reason } : [];
    });
  },
  onMove: (trx, { goal, run_id }, { to, reason }) =>
    to === 'todo' ? discardResult(trx, run_id!, reason) : clearRepeats(trx, goal),
};
