/** Goals at or above it are viable; those below are parked until the swarm is idle. */
export const VIABILITY_FLOOR = -5;

export type Pool = 'viable' | 'parked';

export function poolOf(affinity: number): Pool {
  return affinity >= VIABILITY_FLOOR ? 'viable' : 'parked';
}

/** One failure parks a goal at −10, and a failed recovery takes it to −20. */
const FAILED_RECOVERY = -20;

/** `done`: every sub-lemma is proved. `dead`: one is refuted, skipped or has failed its recovery. Either reopens the parent. */
export type SplitState = 'waiting' | 'done' | 'dead';

export function splitState(subs: readonly { outcome: string; affinity: number }[]): SplitState {
  const unproved = subs.filter((sub) => sub.outcome !== 'proved');
  if (unproved.length === 0) return 'done';
  return unproved.some((sub) => ['refuted', 'skipped'].includes(sub.outcome) || sub.affinity <= FAILED_RECOVERY)
    ? 'dead'
    : 'waiting';
}
