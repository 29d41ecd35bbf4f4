import type { Generated, Kysely, Selectable } from 'kysely';
import type { SplitState } from '../core/cycle/affinity.js';
import type { Fact, GoalStatus } from '../core/cycle/facts.js';
import type { TaskState } from '../core/cycle/lifecycle.js';
import type { ModelCallTables } from './migrations/ledger.js';
import type { RemoteTables } from './migrations/remote.js';

export type Outcome = 'proved' | 'conditional' | 'refuted' | 'open' | 'skipped';

/** SQLite has no booleans. */
type Flag = 0 | 1;
/** Milliseconds since the epoch. */
type Time = number;
type Json = string;

/** Derived from `facts`, but for `handled`. */
export interface GoalsTable {
  id: string;
  status: GoalStatus | null;
  outcome: Outcome;
  affinity: number;
  depth: number;
  unproved_deps: number;
  parent: string | null;
  /** The goal that its splits descend from, whose budget it shares. */
  root: string;
  split: SplitState | null;
  /** It is in the user's project as that is now. */
  present: Flag;
  /** Git allows work on it. Its task may not. */
  workable: Flag;
  handled: Flag;
  /** The next three order work in a project. In a queue they are the same for every goal. */
  layer: number;
  file: string;
  position: number;
  /** What it rests on, its counterexample, or why it is skipped. */
  note: Json | null;
}

export interface TasksTable {
  goal: string;
  state: TaskState;
  /** Rises with every claim, and every move that takes the task from its owner. */
  token: number;
  /** Rises with every write. */
  version: number;
  /** The workflow that holds the claim. */
  owner: string | null;
  owner_run: string | null;
  worker: string | null;
  worktree: string | null;
  lease_until: Time;
  /** When the task last moved, or its holder last wrote. */
  clock: Time;
  /** Names the run record that this passage will leave. It outlives a claim, as do the attempts made under it. */
  run_id: string | null;
  /** The answer that the claim was given, so that a repeat gets the same. */
  claim: Json | null;
  /** Why it is paused, failed or cannot be worked on. */
  reason: string | null;
  /** Who paused or failed it: `person`, or a sweep's stage. In `todo`, it marks a goal that was deferred. */
  held_by: string | null;
  /** The goal state where its last attempt stuck, and the context of that attempt. */
  stuck: string | null;
  context: string | null;
}

export interface Schema extends RemoteTables, ModelCallTables {
  meta: { key: string; value: string };
  facts: { path: string; kind: Fact['kind']; goal: string | null; body: Json };
  /** From a goal to a dependency or a sub-lemma, by the file that says so. */
  edges: { path: string; kind: 'dep' | 'sub'; goal: string; other: string };
  places: {
    goal: string;
    path: string;
    file: string;
    declaration: string;
    line: number;
    position: number;
    skipped: string | null;
  };
  goals: GoalsTable;
  tasks: TasksTable;
  /** The failed attempts of passages that have not landed. */
  attempts: { run_id: string; step: string; goal: string; at: Time; body: Json };
  /** Results that have not landed. */
  results: { run_id: string; goal: string; saved_at: Time; body: Json };
  /** Tactic time used in this session, by a goal and its sub-lemmas. */
  spending: { root: string; seconds: number };
  notes: { goal: string; scope: string; key: string; value: Json };
  workers: { id: string; seen_at: Time; slots: number; active: Json; disk: string | null };
  /** How many times in a row a sweep has seen the same thing, and when it last did. */
  marks: { name: string; goal: string; signature: string; count: number; at: Time };
  events: { id: Generated<number>; at: Time; goal: string | null; type: string; detail: Json };
}

/** A transaction on the board is one too. */
export type Board = Kysely<Schema>;
export type Goal = Selectable<GoalsTable>;
export type Task = Selectable<TasksTable>;
