import type { Failure } from '../../../core/goal/failure.js';
import type { Accepted, Proof, Rejected, Unchecked } from '../../../core/goal/proof.js';
import { withoutComments } from '../../../core/leanText/lexer.js';
import { hasHole } from '../../../core/leanText/tokens.js';
import { BARRED, errorsIn, type Checked } from '../../polish/index.js';
import { clip } from '../prompt/fit.js';
import { check, type Bench } from './bench.js';
import { salvage } from './salvage.js';

export type Judgement = { kind: 'proved'; proof: Proof; verdict: Accepted } | { kind: 'failed'; failure: Failure };

const MOST_DIAGNOSTICS = 8;
const LONGEST_MESSAGE = 3000;

/** Only a proof that Lean found wanting, or that has steps left as `sorry`, is elaborated again. */
export function isSalvageable(checked: Checked): checked is Checked<Rejected> {
  const { proof, verdict } = checked;
  if (verdict.kind !== 'rejected' || verdict === BARRED) return false;
  return verdict.cause === 'errors' || [...proof.helpers, ...proof.fills].some(hasHole);
}

function failureOf(bench: Bench, { proof, verdict }: Checked<Rejected | Unchecked>): Failure {
  const errors = verdict.kind === 'rejected' ? errorsIn(bench.posed.piece, verdict.diagnostics) : [];
  const diagnostics = errors
    .slice(0, MOST_DIAGNOSTICS)
    .map((error) => ({ ...error, message: clip(error.message, LONGEST_MESSAGE) }));
  // A goal state is the last lines of a message, from its first hypothesis on.
  const goals = diagnostics.flatMap(
    ({ message }) => message.match(/(?:^(?:case |[^\s:][^:\n]* :)[^\n]*\n(?: .*\n)*)*^⊢.*(?:\n .*)*/gm) ?? [],
  );
  return {
    tried: clip(
      withoutComments(proof.fills.join('\n'))
        .replace(/\s*\n\s*/g, ', ')
        .trim(),
      200,
    ),
    error: diagnostics[0]?.message ?? clip(verdict.reason, LONGEST_MESSAGE),
    goals,
    candidate: { proof, diagnostics },
  };
}

/** Checks each reading of a reply, then salvages those that Lean only found wanting. The first names the failure. */
export async function judge(bench: Bench, readings: readonly [Proof, ...Proof[]]): Promise<Judgement> {
  const refused: Checked<Rejected | Unchecked>[] = [];
  for (const reading of readings) {
    const { proof, verdict } = await check(bench, reading);
    if (verdict.kind === 'accepted') return { kind: 'proved', proof, verdict };
    refused.push({ proof, verdict });
    // Other readings would most likely run as long.
    if (verdict.kind === 'unchecked') break;
  }
  const failure = failureOf(bench, refused[0]!);
  for (const { proof, verdict } of refused.slice(0, 2).filter(isSalvageable)) {
    if (bench.spent >= bench.assignment.budget) break;
    const saved = await salvage(bench, proof, verdict);
    const finished = saved.kind === 'whole' ? await check(bench, saved.proof) : undefined;
    if (finished?.verdict.kind === 'accepted')
      return { kind: 'proved', proof: finished.proof, verdict: finished.verdict };
    if (saved.kind !== 'stuck' || proof !== refused[0]!.proof) continue;
    if (failure.goals.length === 0) failure.goals = saved.goals.slice(0, MOST_DIAGNOSTICS);
    if (saved.note) failure.error = `${saved.note} ${failure.error}`;
  }
  return { kind: 'failed', failure };
}
