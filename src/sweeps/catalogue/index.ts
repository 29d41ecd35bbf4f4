import { REMOTE_SWEEPS } from '../remote/index.js';
import type { BackwardSweep, Sweep } from '../sweep.js';
import { reconcileAgents } from './agents.js';
import { boardIntegrity, retention, surfaceWaiting } from './board.js';
import { inProgressLimbo, noProgress, partialProgress, scopeDecay } from './progress.js';
import { dependencyRepair, doneIntegrity, unblockParents } from './records.js';
import * as review from './review.js';
import { orphanDetected, reconcileWorktrees } from './worktrees.js';

const isBackward = (sweep: Sweep): sweep is BackwardSweep => sweep.direction === 'backward';

/** One pass, in order. Whatever can go forward does so before any task is suspected. */
export const CATALOGUE: readonly Sweep[] = [
  boardIntegrity,
  review.clearMisclassifiedFailure,
  review.finalizeLanded,
  review.landApprovedPlan,
  review.requeueMergeable,
  ...REMOTE_SWEEPS.filter((sweep) => !isBackward(sweep)),
  unblockParents,
  doneIntegrity,
  dependencyRepair,
  reconcileAgents,
  ...REMOTE_SWEEPS.filter(isBackward),
  review.staleIncompleteReview,
  review.ghostReview,
  review.stuckMergeDeadlock,
  inProgressLimbo,
  noProgress,
  partialProgress,
  scopeDecay,
  surfaceWaiting,
  retention,
];

/** Each worker runs these itself, since no other may be able to see its disk. */
export const DISK_SWEEPS: readonly Sweep[] = [orphanDetected, reconcileWorktrees];

export function backwardSweep(stage: string): BackwardSweep {
  const sweep = CATALOGUE.filter(isBackward).find((one) => one.stage === stage);
  if (!sweep) throw new Error(`This worker has no backward sweep called ${stage}.`);
  return sweep;
}
