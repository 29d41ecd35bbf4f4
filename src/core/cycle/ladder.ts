import type { Effort } from './result.js';

export const TACTICS = 'tactics';
const EFFORTS: readonly Effort[] = ['high', 'xhigh', 'max'];

/** Sub-lemmas go at most this many levels deep. */
export const MAX_DEPTH = 3;

/** With less CPU time than this, in seconds, a failure would say nothing of the goal. */
export const MIN_BUDGET = 0.05;

/** Of a goal's budget: what its ladder may use when a split can follow, and what the search for that split may add. */
const LADDER_SHARE = 0.85;
export const SPLIT_SHARE = 0.07;
/** Of the ladder's part: what tactics may use before a model, whose replies are salvaged with the rest. */
const BEFORE_MODEL_SHARE = 0.7;

export interface Rung {
  prover: string;
  effort: Effort;
  /** The CPU seconds of tactic search that this rung and those before it may use together. */
  upTo: number;
}

export interface LadderSettings {
  provider: string;
  attempts: number;
  /** Pins every rung. */
  effort?: Effort | undefined;
}

function rungs(prover: string, count: number, pinned: Effort | undefined, upTo: (part: number) => number): Rung[] {
  return Array.from({ length: count }, (_, index) => ({
    prover,
    effort: pinned ?? EFFORTS[index] ?? 'max',
    upTo: upTo((index + 1) / count),
  }));
}

/** A cycle's attempts. Tactics go first, since they are free, and later efforts get more of the budget. */
export function ladder(settings: LadderSettings, budget: number, maySplit: boolean): Rung[] {
  const { provider, attempts, effort } = settings;
  const total = budget < MIN_BUDGET ? 0 : budget * (maySplit ? LADDER_SHARE : 1);
  const tactics = (count: number, pinned: Effort | undefined, seconds: number): Rung[] =>
    seconds === 0 ? [] : rungs(TACTICS, count, pinned, (part) => seconds * part ** 2);
  if (provider === TACTICS) return tactics(attempts, effort, total);
  const first = total * BEFORE_MODEL_SHARE;
  return [
    ...tactics(EFFORTS.length, undefined, first),
    ...rungs(provider, attempts, effort, (part) => first + (total - first) * part),
  ];
}
