import { InfrastructureError } from '../../core/errors.js';
import { headerKey } from '../../core/leanText/header.js';
import type { Rejected, Unchecked } from '../../core/goal/proof.js';
import type { LeanFile, Workpiece } from '../../core/goal/workpiece.js';
import { Once } from '../../tools/once.js';
import type { Tools } from '../../tools/tools.js';
import type { Gate } from '../gate.js';
import { settingKey } from '../launch.js';
import { Pool } from '../pool.js';
import { compiled } from '../build.js';
import { AUDIT } from './build.js';
import { findTarget, readPosed, requirePosed, type TargetDecl, type PosedStatement } from './target.js';
import type { Original } from './original.js';
import { Interrupted, Refusal } from './errors.js';
import { judgeFills } from './fills.js';
import { probe } from './probe.js';
import { GateProcesses } from './processes.js';
import { compileSketch } from './sketch.js';
import { survey } from './survey.js';
import { judgeFile, judgeHoleRefutation, judgeProof, judgeRefutation, judgeSplit } from './verdicts.js';

export interface GateOptions {
  tools: Tools;
  /** How many requests are worked on at once. */
  jobs: number;
  report: (line: string) => void;
  /** The CPU time that the text added for one declaration may take. The default is 20. */
  seconds?: number;
}

/** Turns the two errors that end judging early into verdicts. */
async function toVerdict<T>(judging: Promise<T>): Promise<T | Rejected | Unchecked> {
  try {
    return await judging;
  } catch (error) {
    if (error instanceof Refusal || error instanceof Interrupted) return error.verdict;
    throw error;
  }
}

/** For work that gives no verdict. */
function toFault<T>(file: LeanFile, work: Promise<T>): Promise<T> {
  return work.catch((cause: unknown) => {
    if (!(cause instanceof Interrupted)) throw cause;
    throw new InfrastructureError(`Lean could not get through ${file.path}. ${cause.message}`, { cause });
  });
}

/** Starts no process until it is asked something. */
export function openGate({ tools, jobs, report, seconds = 20 }: GateOptions): Gate {
  // At least two, since a goal is checked both in its file and as it was first stated, maybe with other imports.
  const pool = new Pool<GateProcesses>(Math.max(2, jobs));
  const programs = new Once<string>();
  const posedGoals = new WeakMap<Workpiece, PosedStatement>();

  async function withOriginal<T>(
    file: LeanFile,
    signal: AbortSignal | undefined,
    work: (original: Original) => Promise<T>,
    willJudge = false,
  ): Promise<T> {
    const program = await programs.get(file.toolchain.prefix, () => compiled(tools, file.toolchain, AUDIT, report));
    const job = async (processes: GateProcesses): Promise<T> => {
      signal?.throwIfAborted();
      processes.signal = signal;
      try {
        return await work(await processes.original(file, willJudge));
      } finally {
        await processes.endJob();
      }
    };
    const start = (): Promise<GateProcesses> => Promise.resolve(new GateProcesses(tools, program, file));
    const attempt = (): Promise<T> =>
      pool.use(settingKey(file) + headerKey(file.text), start, job, (processes) => processes.hasCompiled(file));
    // A crash may be the machine's doing, so it is tried once more, on new processes.
    return attempt().catch((error: unknown) => {
      if (error instanceof Interrupted && error.verdict.cause === 'crash') return attempt();
      throw error;
    });
  }

  async function withGoal<T>(
    piece: Workpiece,
    signal: AbortSignal | undefined,
    work: (target: TargetDecl) => Promise<T>,
  ): Promise<T> {
    if (piece.posed && !posedGoals.has(piece)) {
      posedGoals.set(piece, await withOriginal(piece.posed, signal, (posed) => readPosed(posed, piece.target.name)));
    }
    return withOriginal(piece.file, signal, async (original) => {
      const target = await findTarget(original, piece);
      if (piece.posed) await requirePosed(target, posedGoals.get(piece)!);
      return work(target);
    });
  }

  return {
    survey: (file, signal, { upTo, willJudge } = {}) =>
      toFault(
        file,
        withOriginal(file, signal, (original) => survey(original, upTo), willJudge),
      ),
    probe: (file, request) =>
      toFault(
        file,
        withOriginal(file, undefined, (original) => probe(original, request)),
      ),
    proof: (piece, proof, signal) => toVerdict(withGoal(piece, signal, (goal) => judgeProof(goal, proof, seconds))),
    refutation: (piece, { proof }, signal) =>
      toVerdict(withGoal(piece, signal, (goal) => judgeRefutation(goal, proof, seconds))),
    fills: (piece, proof, signal) => toVerdict(withGoal(piece, signal, (goal) => judgeFills(goal, proof, seconds))),
    holeRefutation: (piece, hole, { proof }, signal) =>
      toVerdict(withGoal(piece, signal, (goal) => judgeHoleRefutation(goal, hole, proof, seconds))),
    sketch: (piece, proof, signal) => toVerdict(withGoal(piece, signal, (goal) => compileSketch(goal, proof, seconds))),
    split: (piece, split, signal) => toVerdict(withGoal(piece, signal, (goal) => judgeSplit(goal, split, seconds))),
    file: (file, finished, signal, options = {}) =>
      toVerdict(withOriginal(file, signal, (original) => judgeFile(original, finished, seconds, options))),
    warm: (file) => withOriginal(file, undefined, async () => undefined, true),
    retire: (file) => pool.retire(settingKey(file)),
    close: () => pool.close(),
  };
}
