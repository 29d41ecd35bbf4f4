import type { Declaration } from '../../../core/goal/declaration.js';
import type { Proof } from '../../../core/goal/proof.js';
import { helperOffset, renderThrough } from '../../../core/leanText/render.js';
import type { LeanFile } from '../../../core/goal/workpiece.js';
import type { Gate } from '../../../lean/gate.js';
import { polish, type Checked } from '../../polish/index.js';
import type { Assignment, Outcome, Prover } from '../../prover.js';
import type { Posed } from '../reply/goal.js';
import { readCode } from '../reply/index.js';

/** What checking the replies of one attempt needs, and the tactic time that it has used. */
export interface Bench {
  gate: Gate;
  tactics: Prover;
  assignment: Assignment;
  posed: Posed;
  spent: number;
}

/** The gate's verdict on a reading of a reply, or on a tidier form of it. */
export function check({ gate, posed, assignment }: Bench, proof: Proof): Promise<Checked> {
  return polish(gate, { ...assignment, piece: posed.piece }, proof);
}

export function rendered({ posed }: Bench, proof: Proof): string {
  return renderThrough(posed.piece.file.text, posed.piece.target, proof);
}

/** The proof in an edited rendering. Whatever the edit did to the author's own text is not taken. */
export function reread({ posed }: Bench, text: string): Proof | undefined {
  return readCode(posed, [text.slice(helperOffset(posed.piece.file.text, posed.piece.target))])[0];
}

/** Gives the tactics prover a declaration of a reply, with its share of the time that is left. */
export async function byTactics(bench: Bench, file: LeanFile, target: Declaration, among: number): Promise<Outcome> {
  const { assignment } = bench;
  // The goal's own notes say what has been tried on the goal, which this is not.
  const kept = new Map<string, unknown>();
  const outcome = await bench.tactics.attempt({
    ...assignment,
    piece: { ...bench.posed.piece, file, target, posed: undefined },
    budget: Math.max(0, assignment.budget - bench.spent) / among,
    lessons: [],
    previous: undefined,
    barred: [],
    notes: { get: async (key) => kept.get(key), set: async (key, value) => void kept.set(key, value) },
  });
  bench.spent += outcome.spent;
  return outcome;
}
