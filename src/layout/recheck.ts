import { InfrastructureError } from '../core/errors.js';
import type { Unchecked, Verdict } from '../core/goal/proof.js';
import type { Finding } from '../core/cycle/result.js';
import type { Workpiece } from '../core/goal/workpiece.js';
import type { Gate } from '../lean/gate.js';
import { UnworkableGoal } from './layout.js';

/** A finding that the gate can judge: a proof, a refutation or a split. */
export type Answer = Exclude<Finding, { kind: 'failed' }>;

/**
 * - `holds`: the gate accepts it. A proof comes back with the open declarations that it rests on now.
 * - `fails`: the gate rejects it, or its goal is gone.
 * - `unworkable`: the goal's own text does not compile at present.
 * - `unchecked`: Lean could not finish.
 */
export type Recheck<Goal = unknown> =
  { kind: 'holds'; answer: Answer; goal: Goal } | { kind: 'fails' | 'unworkable'; reason: string } | Unchecked;

function judge(gate: Gate, piece: Workpiece, answer: Answer): Promise<Verdict> {
  if (answer.kind === 'proved') return gate.proof(piece, answer.proof);
  return answer.kind === 'refuted' ? gate.refutation(piece, answer.refutation) : gate.split(piece, answer.split);
}

/**
 * Whether an answer still holds, now that its goal's context has changed. A context is all the text that a verdict
 * depends on, and each layout says what that is. An answer stands while its context is the one that it passed the gate
 * in, and in any other only once it has passed here. `open` gives the goal as it is now.
 */
export async function recheck<Goal extends { piece: Workpiece }>(
  gate: Gate,
  answer: Answer,
  open: () => Promise<Goal | undefined>,
): Promise<Recheck<Goal>> {
  try {
    const goal = await open();
    if (!goal) return { kind: 'fails', reason: 'The goal is no longer in the project.' };
    const proof = answer.kind === 'decomposed' ? answer.split.proof : answer.kind === 'proved' && answer.proof;
    if (proof && proof.fills.length !== goal.piece.target.holes.length)
      return { kind: 'fails', reason: 'The goal has other holes now.' };
    const verdict = await judge(gate, goal.piece, answer);
    if (verdict.kind === 'unchecked') return verdict;
    if (verdict.kind === 'rejected') return { kind: 'fails', reason: verdict.reason };
    return { kind: 'holds', answer: answer.kind === 'proved' ? { ...answer, restsOn: verdict.restsOn } : answer, goal };
  } catch (error) {
    if (error instanceof UnworkableGoal) return { kind: 'unworkable', reason: error.message };
    if (!(error instanceof InfrastructureError) || error.fatal) throw error;
    return { kind: 'unchecked', cause: 'crash', reason: error.message };
  }
}
