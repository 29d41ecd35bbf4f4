import type { Declaration, Diagnostic } from '../../../core/declaration.js';
import { InfrastructureError } from '../../../core/errors.js';
import type { Proof } from '../../../core/proof.js';
import { helperOffset, proofEdits } from '../../../core/render.js';
import { applyEdits, type Edit } from '../../../core/text.js';
import type { Workpiece } from '../../../core/workpiece.js';
import { byTactics, errorsIn, rendered, reread, type Bench } from './bench.js';
import { withHoles } from './holes.js';

const MOST_ROUNDS = 6;

/** A proof that compiles, but for its holes. */
export interface Sketch {
  proof: Proof;
  text: string;
  /** Its helpers that have holes, and then the goal if it has any. */
  open: Declaration[];
}

/** A whole proof, which has yet to pass the gate, or what stood in the way of one. */
export type Salvage = { kind: 'whole'; proof: Proof } | { kind: 'stuck'; goals: string[]; note?: string };

export function pieceFor({ posed }: Bench, text: string, target: Declaration): Workpiece {
  const { file, premises, ancestors } = posed.piece;
  return { file: { ...file, text }, target, premises, ancestors };
}

/** Makes holes of a proof's failing steps until it compiles. Gives nothing when no step of it would be left. */
export async function sketchOf(bench: Bench, failed: Proof, known: readonly Diagnostic[], rounds = MOST_ROUNDS): Promise<Sketch | undefined> {
  const { file, target } = bench.posed.piece;
  let proof: Proof | undefined = failed;
  let errors = errorsIn(bench, known);
  for (let round = 0; round < rounds; round++) {
    const before: Proof = proof;
    if (errors.length > 0) proof = reread(bench, withHoles(rendered(bench, proof), errors));
    if (!proof || (errors.length > 0 && JSON.stringify(proof) === JSON.stringify(before))) return undefined;
    const text = rendered(bench, proof);
    const survey = await bench.gate.survey({ ...file, text }, bench.assignment.signal).catch((error: unknown) => {
      // A step that Lean had not reached before may never end. The reply has failed either way.
      if (error instanceof InfrastructureError && !error.fatal && !bench.assignment.signal.aborted) return undefined;
      throw error;
    });
    if (!survey) return undefined;
    errors = errorsIn(bench, survey.diagnostics);
    if (errors.length > 0) continue;
    const open = survey.declarations.filter(({ span }) => span.start >= helperOffset(file.text, target));
    return open.some(({ skipped }) => skipped) ? undefined : { proof, text, open };
  }
  return undefined;
}

/** Gives a proof's failing steps, and those that it left as `sorry`, to the tactics prover. */
export async function salvage(bench: Bench, failed: Proof, diagnostics: readonly Diagnostic[]): Promise<Salvage> {
  const sketch = await sketchOf(bench, failed, diagnostics);
  if (!sketch) return { kind: 'stuck', goals: [] };
  const edits: Edit[] = [];
  for (const [index, target] of sketch.open.entries()) {
    const outcome = await byTactics(bench, pieceFor(bench, sketch.text, target), sketch.open.length - index);
    if (outcome.kind !== 'proved') {
      const note = outcome.kind === 'refuted' ? `${target.name} is false for ${outcome.refutation.values}.` : undefined;
      return { kind: 'stuck', goals: target.holes.flatMap(({ goals }) => goals), note };
    }
    edits.push(...proofEdits(sketch.text, target, outcome.proof));
  }
  const proof = reread(bench, applyEdits(sketch.text, edits));
  return proof ? { kind: 'whole', proof } : { kind: 'stuck', goals: [] };
}
