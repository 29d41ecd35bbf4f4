import type { Declaration, Diagnostic, Survey } from '../core/goal/declaration.js';
import type {
  Accepted,
  PartialProof,
  Proof,
  Refutation,
  Rejected,
  Split,
  Unchecked,
  Verdict,
} from '../core/goal/proof.js';
import type { LeanFile, Workpiece } from '../core/goal/workpiece.js';

/** The verdict on a whole file, in which any number of open declarations may have been filled. */
export type FileVerdict =
  | {
      kind: 'accepted';
      /** Those whose own holes are all filled, by their index in the original's survey. */
      filled: { index: number; restsOn: Accepted['restsOn'] }[];
      warnings: Accepted['warnings'];
    }
  | Rejected
  | Unchecked;

export interface FileOptions {
  /** The declarations at these indices in the original's survey may keep holes, and none of them is `filled`. */
  unfinished?: number[];
  /** Every fill has passed the gate alone, and some may rest on the native code of `bv_decide`. */
  native?: boolean;
}

/** A proof that compiles but for its `sorry`s, which is no acceptance. */
export interface CompiledSketch {
  kind: 'compiled';
  /** Its helpers that have holes, and then the goal if it has any, placed as `renderThrough` places them. */
  declarations: Declaration[];
}

export interface SurveyOptions {
  /** Keeps to the commands that start before this offset. */
  upTo?: number | undefined;
  /** A proof in this file is likely to follow, so the auditor loads its imports meanwhile. */
  willJudge?: boolean;
}

/** A search's check: `tail` in place of the file from the offset `upTo`, which lies between two commands. */
export interface Probe {
  upTo: number;
  tail: string;
  /** The path of the checker's plugin, whose tactics only `tail` can use. */
  plugin: string;
  /** The CPU time after which it is cancelled. There is none for a text that builds an index, which is no growth either. */
  seconds?: number;
}

/** The only way to `proved`. */
export interface Gate {
  /** Finds a file's holes and errors. Throws `InfrastructureError` when Lean cannot finish. */
  survey(file: LeanFile, signal?: AbortSignal, options?: SurveyOptions): Promise<Survey>;
  /** Gives CPU time and, unless it is cancelled, Lean's messages. Nothing that it declares is kept. Throws as `survey` does. */
  probe(file: LeanFile, probe: Probe): Promise<{ diagnostics: Diagnostic[] | undefined; spent: number }>;
  /** Judges one goal's proof, in the file up to the end of that goal. */
  proof(piece: Workpiece, proof: Proof, signal?: AbortSignal): Promise<Verdict>;
  /** Judges a proof of `¬ statement`. It may rest on nothing. */
  refutation(piece: Workpiece, refutation: Refutation, signal?: AbortSignal): Promise<Verdict>;
  /**
   * Judges the fills of some holes, and never says that the goal is proved. Each must prove its own hole's goal from
   * the hypotheses that stand there, and leave the other holes' goals as they were.
   */
  fills(piece: Workpiece, proof: PartialProof, signal?: AbortSignal): Promise<Verdict>;
  /** Judges a proof of `¬ ∀ locals, goal` for one hole, with all the locals that Lean shows there, in order. */
  holeRefutation(piece: Workpiece, hole: number, refutation: Refutation, signal?: AbortSignal): Promise<Verdict>;
  /** Screens and compiles a proof as `proof` does, but lets it hold `sorry`. */
  sketch(piece: Workpiece, proof: PartialProof, signal?: AbortSignal): Promise<CompiledSketch | Rejected | Unchecked>;
  /** Judges the parent's proof from its sub-lemmas, none of which may restate it or an ancestor. */
  split(piece: Workpiece, split: Split, signal?: AbortSignal): Promise<Verdict>;
  /** Judges a finished file against the original. Errors that the original has too are not held against it. */
  file(original: LeanFile, finished: string, signal?: AbortSignal, options?: FileOptions): Promise<FileVerdict>;
  /** Loads the file's imports, so that a later request need not wait for them. */
  warm(file: LeanFile): Promise<void>;
  /** Ends the idle processes that hold this file's imports, which have changed since it was prepared. */
  retire(file: LeanFile): Promise<void>;
  close(): Promise<void>;
}
