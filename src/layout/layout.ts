import type { Fact, FactChange } from '../core/cycle/facts.js';
import type { Choice, Extent } from '../core/goal/pointer.js';
import type { HoleResult, Stuck } from '../core/goal/holeResult.js';
import type { Accepted, Proof, SplitRequest } from '../core/goal/proof.js';
import type { Result, Run } from '../core/cycle/result.js';
import type { LeanFile, Workpiece } from '../core/goal/workpiece.js';
import type { Edit } from '../core/leanText/text.js';
import type { Draft, Tree } from '../git/tree.js';

export type { Choice };

/** The swarm's repository, behind its single writer. */
export interface Store {
  head(): Promise<Tree>;
  /**
   * Commits what `change` writes, if anything, and indexes the commit on the board. Other writers wait meanwhile, so
   * `change` does no Lean work. It is called again on a new draft if another process committed first.
   */
  write<T>(message: string, change: (draft: Draft) => Promise<T>): Promise<T>;
}

/** A file of the user's as it is, and as it would be with the swarm's results. */
export interface Change {
  /** Relative to the project's root. */
  path: string;
  /** Absent for a new file. */
  before: string | undefined;
  after: string;
}

export interface OpenedGoal {
  piece: Workpiece;
  /** A hash of all the text that a verdict on this piece depends on. */
  context: string;
  /** The paths of the facts that list the goals which this piece can refer to. */
  sees?: string[];
  /** JSON that `land` needs, and gets back on the result. */
  extra?: unknown;
}

/**
 * - `current`: its goal's context is still the one that it passed the gate in.
 * - `outdated`: that context has changed, so it must be rechecked.
 * - `overtaken`: it is a split, and another agent has split the goal.
 * - `gone`: its goal has been deleted.
 * - `settled`: it has landed, or its goal is archived, proved or refuted. Whoever was first stands.
 */
export type ResultStatus = 'current' | 'outdated' | 'overtaken' | 'gone' | 'settled';

export interface ChangeOptions {
  allowConditional: boolean;
  /** Also writes what rests on native code. */
  allowNative?: boolean | undefined;
  /** Keeps to these, and to the proofs that they rest on. */
  only?: Choice[] | undefined;
  /** Also writes the best try at each open hole, or its goal's split, with `sorry` for what is left. */
  progress?: boolean | undefined;
}

/** What the changes hold for one goal. */
export interface PendingProof extends Choice {
  holes: number[];
  file: string;
  /** On the file's normalised text. */
  edits: Edit[];
}

/** What was found for a goal, in terms of the piece that it was opened as. Proofs and fills have passed the gate. */
export interface Findings {
  /** Who found them, for the run record. */
  by: Pick<Run, 'agent' | 'provider' | 'model'>;
  proof?: { proof: Proof; restsOn: Accepted['restsOn'] } | undefined;
  holes?: HoleResult[] | undefined;
  remarks?: string[] | undefined;
}

export interface HoleReport extends Omit<Stuck, 'progress'> {
  /** From 1. */
  line: number;
  /** From 0, in code points, as in Lean's messages. */
  column: number;
  outcome: 'proved' | 'conditional' | 'refuted' | 'open' | 'skipped';
  /** The tactic script that fills it. */
  proof?: string | undefined;
  /** The declarations that the script needs above the goal. */
  helpers?: string[] | undefined;
  /** The open declarations that its conditional fill uses. */
  restsOn?: string[] | undefined;
  /** Its fill rests on native code, or on a goal that does. */
  native?: true | undefined;
  counterexample?: string | undefined;
}

/** What is known of a goal besides its outcome. */
export interface GoalDetails {
  /** In source order. */
  holes: HoleReport[];
  remarks?: string[] | undefined;
  /** Its proof rests on native code, or on a goal that does. */
  native?: true | undefined;
  /** Why filling its holes cannot prove it. */
  reason?: string | undefined;
}

export interface PendingChanges {
  changes: Change[];
  /** The same, goal by goal. Absent in a queue. */
  proofs?: PendingProof[];
  /** Goals whose proofs were taken back, since they no longer check or would break other code. They are open again. */
  revoked: { goal: string; reason: string }[];
  /** Goals whose proofs are kept but left out of the changes, since Lean could not finish a file that they bear on. */
  unchecked?: { goal: string; reason: string }[];
}

/** A goal's Lean text, for people to read. */
export interface Description {
  statement: string;
  /** The same with its proof in it, after that proof's helpers. */
  proof?: string | undefined;
  /** For a goal that has no `details`: the holes of its text, with their scripts if it has a proof. */
  holes?: Pick<HoleReport, 'line' | 'column' | 'proof'>[];
  /** The name of a goal that is not in the user's files, such as a sub-lemma. */
  declaration?: string;
  /** The user's file that holds the proof already. */
  writtenIn?: string;
}

export interface DueFiles {
  /** By path. */
  texts: ReadonlyMap<string, string>;
  /** Those with holes, made ready for Lean, if there is a job for each. */
  few: Promise<LeanFile[]>;
}

export interface SyncOptions {
  /** A queue then leaves set aside the results that would need the gate again. In place, there is no such choice. */
  withoutLean?: boolean;
  /** Leaves to the next `sync` the files that have no hole, and are read only for their errors. */
  holesOnly?: boolean;
  /** Is told of the files that Lean is about to read, by a run that will work on them. A queue never calls it. */
  onSurvey?: ((files: DueFiles) => void) | undefined;
}

/** Says where goals come from and where proofs go. Nothing outside a layout knows which one is in use. */
export interface Layout {
  /** Merges what has changed in the user's files into the repository. With no change, it starts no Lean process. */
  sync(options?: SyncOptions): Promise<void>;
  /** Whether the user's files are as they were at the last `sync`. Only reads them. */
  isMerged?(): Promise<boolean>;
  /** The fact that the board indexes for a file of the repository, if it holds one. */
  readFact(path: string, text: string): Fact | undefined;
  /** The facts that take several files to work out, and that these changes affect. `whole`: the changes are the whole tree. */
  jointFacts?(tree: Tree, changes: FactChange[], whole: boolean): Promise<FactChange[]>;
  /** Whether `readFact` or `jointFacts` could find anything at this path. */
  holdsFact(path: string): boolean;
  /** Nothing when the goal is gone. Throws `UnworkableGoal` when its own text does not compile. */
  open(goal: string): Promise<OpenedGoal | undefined>;
  /** For a goal whose sub-lemmas or holes all have proofs: the whole proof of its piece, which has yet to pass the gate. */
  assemble(goal: string): Promise<Proof | undefined>;
  /** Nothing when the goal must not be split, because the layout could not state its sub-lemmas. */
  splitRequest(goal: string): Promise<SplitRequest | undefined>;
  /** How many helper lemmas the goal's proof has. Absent where a proof, once landed, is never replaced. */
  helperCount?(goal: string): Promise<number>;
  /** Proofs of this goal that were revoked, and must not be offered again. */
  revokedProofs(goal: string): Promise<Proof[]>;
  /** Where the goals of a file are, as of the last `sync`. The path is from the root. */
  extents(file: string): Promise<Extent[]>;
  /** Only reads, and starts no Lean process. A goal whose text is gone is left out. */
  describe(goals: string[]): Promise<Map<string, Description>>;
  /**
   * Compares a saved result with its goal in this tree, without Lean. Absent where `land` takes any result, and
   * leaves one that is outdated for `sync` to recheck.
   */
  statusOf?(tree: Tree, result: Result): Promise<ResultStatus>;
  /** Writes a `current` result and its records. */
  land(draft: Draft, result: Result, options: { affinityFloor?: number }): Promise<void>;
  /** Commits findings at once, in a cycle or outside any. Absent where only a cycle's whole proof is kept. */
  keep?(goal: string, opened: OpenedGoal, findings: Findings): Promise<void>;
  /** Has this process work on only the chosen holes of these goals. Other goals are opened whole. */
  keepTo?(choices: Choice[]): void;
  /** Only reads, and starts no Lean process. */
  details?(goals: string[]): Promise<Map<string, GoalDetails>>;
  /** Checks the landed proofs together, in the user's files as they are now, and gives what `apply` would write. */
  pendingChanges(options: SyncOptions & ChangeOptions): Promise<PendingChanges>;
}

/** A goal whose own text Lean refuses. That is the author's to mend, and no evidence about the statement. */
export class UnworkableGoal extends Error {
  override readonly name = 'UnworkableGoal';
}
