import type { Sweep } from '../sweep.js';
import { finalizeNoOpReview, reclaimBranchConflict, reclaimPrConflict, reviewStall } from './backward.js';
import { reconcileBranches } from './branches.js';
import { finalizeMerged, mergePullRequest, mergeRecordChanges, reanchorBranch, reviveFailedGate } from './forward.js';

/** The sweeps that concern pull requests and their branches. They find nothing when results land in any other way. */
export const REMOTE_SWEEPS: Sweep[] = [
  finalizeMerged,
  reanchorBranch,
  reviveFailedGate,
  mergePullRequest,
  mergeRecordChanges,
  reconcileBranches,
  reclaimPrConflict,
  reclaimBranchConflict,
  finalizeNoOpReview,
  reviewStall,
];
