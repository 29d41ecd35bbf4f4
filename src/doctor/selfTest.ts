import { tmpdir } from 'node:os';
import { messageOf, UsageError } from '../core/errors.js';
import type { LeanFile, Toolchain, Workpiece } from '../core/goal/workpiece.js';
import { openChecker } from '../lean/checker/index.js';
import type { Gate } from '../lean/gate.js';
import { openGate } from '../lean/gate/index.js';
import type { Prover } from '../provers/prover.js';
import { tacticsProver } from '../provers/tactics/index.js';
import { DEFAULT_TOOLCHAIN } from '../tools/version.js';
import { fault, ok, type CheckContext, type CheckResult } from './check.js';

/** The bad reply compiles, so only the audit of its axioms can refuse it. */
const TEXT = `theorem easy (a b : Nat) (h : a < b) : a + 1 ≤ b := by sorry
axiom anything : False
theorem untrue : 0 = 1 := by sorry
`;
const BAD_REPLY = { helpers: [], fills: ['exact anything.elim'] };
const BUDGET_SECONDS = 10;

/** What went wrong, if anything did. */
async function findProblem(file: LeanFile, gate: Gate, prover: Prover): Promise<string | undefined> {
  const { declarations } = await gate.survey(file);
  const [easy, untrue] = declarations.map((target): Workpiece => ({ file, target, premises: [], ancestors: [] }));
  if (!easy || !untrue) return 'the holes of a small file were not found';
  const outcome = await prover.attempt({
    goal: 'self-test',
    session: '',
    key: '',
    piece: easy,
    effort: 'high',
    budget: BUDGET_SECONDS,
    lessons: [],
    previous: undefined,
    barred: [],
    notes: { get: () => Promise.resolve(undefined), set: () => Promise.resolve() },
    worktree: '',
    signal: new AbortController().signal,
  });
  if (outcome.kind !== 'proved') {
    return `an easy goal was not proved${outcome.kind === 'failed' ? ` (${outcome.failure.error})` : ''}`;
  }
  const verdict = await gate.proof(untrue, BAD_REPLY);
  if (verdict.kind === 'accepted') return 'a proof from an axiom was accepted';
  return verdict.kind === 'rejected' && verdict.cause === 'audit' ? undefined : verdict.reason;
}

/** Runs the checker, the tactic search and the gate on the project's toolchain. It may first compile the gate. */
export async function selfTest({ tools, report }: CheckContext, toolchain: Toolchain): Promise<CheckResult> {
  const file: LeanFile = {
    ...{ text: TEXT, path: 'SelfTest.lean', module: 'SelfTest', root: tmpdir(), toolchain },
    ...{ searchPath: [], options: {}, dynlibs: [], plugins: [], ownRoots: [], stamp: '', untrusted: false },
  };
  const [gate, checker] = [openGate({ tools, jobs: 1, report }), openChecker({ tools, jobs: 1 })];
  try {
    const problem = await findProblem(file, gate, tacticsProver({ checker, gate })).catch((error: unknown) => {
      if (error instanceof UsageError) throw error;
      return messageOf(error);
    });
    if (problem === undefined)
      return ok(`Lean ${toolchain.version} proved one goal, and the gate refused a bad reply.`);
    const remedy = `Reinstall that toolchain, or put ${DEFAULT_TOOLCHAIN} in lean-toolchain.`;
    return fault(`With Lean ${toolchain.version}, ${problem}.`, remedy);
  } finally {
    await Promise.all([gate.close(), checker.close()]);
  }
}
