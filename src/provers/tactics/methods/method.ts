import type { LeanEnvironment } from '../environment/index.js';
import type { GoalState } from '../term/goal.js';

export interface ProofStep {
  /** Acts on the main goal alone. */
  tactic: string;
  /**
   * - `quick`: closes the goal or fails at once, so several are tried in one check.
   * - `closer`: closes the goal or fails.
   * - `move`: may leave goals.
   * - `safe`: a move that loses nothing. Once it works, nothing else is tried on its goal.
   */
  kind: 'quick' | 'closer' | 'move' | 'safe';
  /** Cheaper steps are tried first. The usual closers cost 0 to 2, and a long shot 6 or more. */
  cost: number;
  /** What it adds to the cost of each step on the goals that it leaves. By default, `cost`. */
  childCost?: number;
  /** The CPU time of its first try. One that runs out comes back later with more. */
  seconds?: number;
  /** It is a search tactic, and what it suggests takes its place. */
  suggests?: boolean;
  /** A command that has Lean build an index which the step needs. Like loading imports, it is not charged for. */
  preload?: string;
  /** The goals that it leaves may be false, so they are tested on small values first. */
  risky?: boolean;
}

export interface MethodInput {
  goal: GoalState;
  /** The tactics that led here. */
  history: string[];
  environment: LeanEnvironment;
}

/** Looks at a goal and proposes steps. It is asked only once every step under `cost` has been tried. */
export interface Method {
  cost: number;
  propose(input: MethodInput): ProofStep[] | Promise<ProofStep[]>;
}

/** How many of the steps that led here match. */
export function times(history: string[], pattern: RegExp): number {
  return history.filter((tactic) => pattern.test(tactic)).length;
}

/** `simp [a, b]`, or `simp` with no arguments. */
export function withList(tactic: string, items: string[]): string {
  return items.length === 0 ? tactic : `${tactic} [${[...new Set(items)].join(', ')}]`;
}
