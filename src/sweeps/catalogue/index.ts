import type { BackwardSweep, Sweep } from '../sweep.js';
import { reconcileAgents } from './agents.js';
import { boardIntegrity, retention, surfaceWaiting } from './board.js';
import { pausedDependencies, stalledCycles } from './progress.js';
import { failedProposals, openPullRequests, recordChanges, spentBranches } from './pullRequests.js';
import { dependencyRepair, doneIntegrity, unblockParents } from './records.js';
import { pausedLandings, stalledReviews, unlandedResults } from './review.js';
import { orphanDetected, reconcileWorktrees } from './worktrees.js';

/** The sweeps of one pass, in order. Whatever can go forward does so before any task is considered for moving back. */
export const CATALOGUE: readonly Sweep[] = [
  boardIntegrity,
  pausedLandings,
  unlandedResults,
  openPullRequests,
  recordChanges,
  spentBranches,
  unblockParents,
  doneIntegrity,
  dependencyRepair,
  reconcileAgents,
  failedProposals,
  stalledReviews,
  stalledCycles,
  pausedDependencies,
  surfaceWaiting,
  retention,
];

/** Each worker runs these itself, since no other may be able to see its disk. */
export const DISK_SWEEPS: readonly Sweep[] = [orphanDetected, reconcileWorktrees];

export function backwardSweep(stage: string): BackwardSweep {
  const sweep = CATALOGUE.find(({ stages }) => stages.includes(stage));
  if (sweep?.kind !== 'backward') throw new Error(`This worker has no backward sweep called ${stage}.`);
  return sweep;
}
