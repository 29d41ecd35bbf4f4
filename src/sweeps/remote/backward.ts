import { clearMarks, readMarks } from '../../board/history/marks.js';
import { discardResult } from '../../board/tasks/results.js';
import type { Review } from '../../board/tasks/reviews.js';
import type { Settings } from '../../core/settings/index.js';
import { REFUSED } from '../../remote/pulls/merge.js';
import type { BackwardSweep } from '../sweep.js';
import { ownProposals } from './proposals.js';

const grace = (settings: Settings): number => settings.reviewGraceSeconds;

/** The goal becomes new work. What was found stays in the event log, and `reconcile-branches` closes the pull request. */
function reclaiming(stage: string, applies: (review: Review) => boolean, reason: string): BackwardSweep {
  return {
    stage,
    direction: 'backward',
    grace,
    find: async (pass) =>
      (await ownProposals(pass))
        .filter(({ review }) => applies(review))
        .map(({ task }) => ({ task, to: 'todo', reason })),
    alongside: (trx, task) => discardResult(trx, task.run_id!, reason),
  };
}

export const reclaimPrConflict = reclaiming(
  'reclaim-pr-conflict',
  ({ state, pull }) => state === 'unsound' && pull !== null,
  'Its pull request cannot be rebuilt: its result no longer holds on the target branch.',
);

export const reclaimBranchConflict = reclaiming(
  'reclaim-self-owned-branch-conflict',
  ({ state, pull }) => state === 'unsound' && pull === null,
  'Its branch cannot be rebuilt: its result no longer holds on the target branch.',
);

export const finalizeNoOpReview = reclaiming(
  'finalize-no-op-review',
  ({ state }) => state === 'empty',
  'Its pull request was merged and added nothing, so the goal is still open.',
);

const MAX_REFUSALS = 5;

export const reviewStall: BackwardSweep = {
  stage: 'review-stall',
  direction: 'backward',
  grace,
  async find(pass) {
    const found = await ownProposals(pass);
    const goals = found.map(({ goal }) => goal);
    const refusals = await readMarks(pass.project.board, REFUSED, goals);
    return found.flatMap(({ task, review }) => {
      const { count = 0, signature } = refusals.get(task.goal) ?? {};
      const reason = `Its result is kept, but merging #${review.pull} was refused ${count} times. ${signature}`;
      return count >= MAX_REFUSALS ? { task, to: 'paused' as const, reason } : [];
    });
  },
  alongside: (trx, { goal }) => clearMarks(trx, goal),
};
