import type { Diagnostic } from '../../../core/declaration.js';
import type { Failure } from '../../../core/failure.js';
import type { Accepted, Proof, Rejected, Unchecked, Verdict } from '../../../core/proof.js';
import { clip } from '../prompt/fit.js';
import { commandsOf } from '../reply/commands.js';
import { hasHole, spelling, tokenize } from '../reply/tokens.js';
import { errorsIn, verdictOn, type Bench } from './bench.js';
import { linterOf, REMEDIES } from './lints.js';
import { salvage } from './salvage.js';

export type Judgement = { kind: 'proved'; proof: Proof; verdict: Accepted } | { kind: 'failed'; failure: Failure };

interface Checked<V = Verdict> {
  proof: Proof;
  verdict: V;
}

const MOST_DIAGNOSTICS = 8;
const LONGEST_MESSAGE = 3000;
const BARRED: Rejected = {
  kind: 'rejected',
  cause: 'audit',
  reason: 'This proof checks, but it breaks other code in the project. Find a different one.',
  diagnostics: [],
};

/** Only a proof that Lean found wanting, or that has steps left as `sorry`, is elaborated again. */
export function isSalvageable(checked: Checked): checked is Checked<Rejected> {
  const { proof, verdict } = checked;
  if (verdict.kind !== 'rejected' || verdict === BARRED) return false;
  return verdict.cause === 'errors' || [...proof.helpers, ...proof.fills].some(hasHole);
}

/** What stands between a proof and a clean acceptance, when that is only linters. They are errors in some projects. */
function lintsOf(bench: Bench, verdict: Verdict): Diagnostic[] {
  if (verdict.kind === 'accepted') return verdict.warnings;
  const errors = verdict.kind === 'rejected' ? errorsIn(bench, verdict.diagnostics) : [];
  return errors.every(linterOf) ? errors : [];
}

/** Drops helpers that restate what the file imports, which only Lean can tell. */
function withoutRestated(proof: Proof, verdict: Verdict): Proof | undefined {
  const said = verdict.kind === 'rejected' ? verdict.diagnostics.map(({ message }) => message) : [];
  const declared = said.filter((message) => message.includes('has already been declared')).join('\n');
  const helpers = proof.helpers.filter((helper) => !declared.includes(`${commandsOf(helper)[0]?.name}\``));
  return helpers.length < proof.helpers.length ? { ...proof, helpers } : undefined;
}

/** The gate's verdict on a proof, or on a tidier form of it if that fares better. */
export async function check(bench: Bench, proof: Proof): Promise<Checked> {
  const key = ({ helpers, fills }: Proof): string => spelling(tokenize([...helpers, ...fills].join('\n')));
  const once = async (next: Proof): Promise<Checked> => {
    const isBarred = bench.assignment.barred.some((barred) => key(barred) === key(next));
    return { proof: next, verdict: isBarred ? BARRED : await verdictOn(bench, next) };
  };
  let best = await once(proof);
  const leaner = withoutRestated(proof, best.verdict);
  if (leaner) best = await once(leaner);
  for (const remedy of REMEDIES) {
    const lints = lintsOf(bench, best.verdict);
    const tidied = lints.length > 0 && remedy(bench, best.proof, lints);
    const next = tidied && key(tidied) !== key(best.proof) && (await once(tidied));
    if (!next || next.verdict.kind !== 'accepted') continue;
    if (best.verdict.kind !== 'accepted' || next.verdict.warnings.length < lints.length) best = next;
  }
  return best;
}

function failureOf(bench: Bench, { proof, verdict }: Checked<Rejected | Unchecked>): Failure {
  const errors = verdict.kind === 'rejected' ? errorsIn(bench, verdict.diagnostics) : [];
  const diagnostics = errors
    .slice(0, MOST_DIAGNOSTICS)
    .map((error) => ({ ...error, message: clip(error.message, LONGEST_MESSAGE) }));
  // A goal state is the last lines of a message, from its first hypothesis on.
  const goals = diagnostics.flatMap(
    ({ message }) => message.match(/(?:^(?:case |[^\s:][^:\n]* :)[^\n]*\n(?: .*\n)*)*^⊢.*(?:\n .*)*/gm) ?? [],
  );
  return {
    tried: clip(
      proof.fills
        .join('\n')
        .replace(/--.*/g, '')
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
