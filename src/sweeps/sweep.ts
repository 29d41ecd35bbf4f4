import type { Client } from '@temporalio/client';
import type { Board, Task } from '../board/schema.js';
import type { Settings } from '../core/settings/index.js';
import type { Suspect, SweepRequest } from '../core/sweep/sweep.js';
import type { Project } from '../project/project.js';

/** What sweeps work with. A worker's services are one. */
export interface SweepContext {
  project: Project;
  settings: Settings;
  client: Client;
  /** Lands every saved result, and says how many. */
  landSaved(): Promise<number>;
  /** Takes keys out of text that is about to be stored. */
  redact(text: string): string;
}

export type Pass = SweepContext & SweepRequest;

export interface Finding {
  /** Null when it concerns no one goal. */
  goal: string | null;
  /** What is wrong, as a sentence for a person. */
  reason: string;
}

export interface BackwardFinding {
  task: Task;
  reason: string;
  to: Suspect['to'];
}

interface Declaration<F> {
  /** Names the sweep, and its events `task:<stage>` and `task:<stage>-no-action`. */
  stage: string;
  /** Says whether this pass runs it. By default, every pass does. */
  due?(pass: Pass): Promise<boolean>;
  /** Changes nothing. On a healthy board it is an indexed query that finds nothing. */
  find(pass: Pass): Promise<F[]>;
}

/** Acts with no proof, so it can take work from nobody. Its action can be repeated. */
export interface MendingSweep<F extends Finding = Finding> extends Declaration<F> {
  direction: 'forward' | 'retry' | 'reconcile';
  act(pass: Pass, findings: F[]): Promise<unknown>;
}

/** Records each finding once, for as long as its reason stays the same. */
export interface AnnotatingSweep extends Declaration<Finding> {
  direction: 'annotation';
}

/** Has no action of its own: the runner moves each task that the gate gives it the triple proof for. */
export interface BackwardSweep extends Declaration<BackwardFinding> {
  direction: 'backward';
  /** The seconds for which the third proof needs the task to have been quiet. */
  grace(settings: Settings): number;
  /** More to write in the move's own transaction. `task` is as it was before. */
  alongside?(trx: Board, task: Task): Promise<unknown>;
}

/** Drops what is no longer needed. Nothing was wrong, so it has no findings and leaves no event. */
export interface TidyingSweep extends Omit<Declaration<never>, 'find'> {
  direction: 'tidy';
  act(pass: Pass): Promise<unknown>;
}

export type Sweep = MendingSweep | AnnotatingSweep | BackwardSweep | TidyingSweep;

/** Declares a sweep whose action gets whatever its own `find` adds to a finding. */
export function mending<F extends Finding>(sweep: MendingSweep<F>): MendingSweep {
  return sweep;
}
