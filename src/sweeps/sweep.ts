import type { Client } from '@temporalio/client';
import { secondsSinceCounted } from '../board/history/repeats.js';
import type { Board, Task } from '../board/schema.js';
import type { Settings } from '../core/settings/index.js';
import type { Suspect, SweepRequest } from '../core/sweep/sweep.js';
import type { Project } from '../project/project.js';

/** The part of a worker's services that sweeps use. */
export interface SweepContext {
  project: Project;
  settings: Settings;
  client: Client;
  /** Lands every saved result, and says how many. */
  landSaved(): Promise<number>;
  /** Takes keys out of text that is about to be stored. */
  redact(text: string): string;
}

/** One run through a list of sweeps. */
export type SweepPass = SweepContext & SweepRequest;

/** Something wrong that a sweep has found. */
export interface Anomaly {
  /** Which of the sweep's stages it falls under. By default, the first. */
  stage?: string;
  /** Null when it concerns no one goal. */
  goal: string | null;
  /** What is wrong, as a sentence for a person. */
  reason: string;
}

/** A task that should move backward, if its triple proof holds. */
export interface BackwardMove extends Omit<Anomaly, 'goal'> {
  task: Task;
  to: Suspect['to'];
}

interface Common {
  /** The documented name of each case that the sweep tells apart. Events are named `task:<stage>`. */
  stages: [string, ...string[]];
  /** Says whether this pass runs it. By default, every pass does. */
  due?(pass: SweepPass): Promise<boolean>;
}

/** Acts without proofs, so it must take no work from a cycle, and be safe to repeat. */
export interface RepairSweep<A extends Anomaly = Anomaly> extends Common {
  kind: 'repair';
  /** Moves no task. On a healthy board it should be an indexed query that finds nothing. */
  find(pass: SweepPass): Promise<A[]>;
  act(pass: SweepPass, anomalies: A[]): Promise<unknown>;
}

/** Records one event for each anomaly, and another when its reason changes. */
export interface AnnotationSweep extends Common {
  kind: 'annotation';
  find(pass: SweepPass): Promise<Anomaly[]>;
}

/** Only finds tasks. The `sweep` workflow takes the three proofs for each, and `moveBack` moves it. */
export interface BackwardSweep extends Common {
  kind: 'backward';
  find(pass: SweepPass): Promise<BackwardMove[]>;
  /** The seconds for which the third proof needs the task to have been quiet. */
  grace(settings: Settings): number;
  /** More to write in the move's own transaction. `task` is as it was before the move. */
  onMove?(trx: Board, task: Task, suspect: Suspect): Promise<unknown>;
}

/** Drops data that is no longer needed. Nothing was wrong, so it leaves no event. */
export interface TidySweep extends Common {
  kind: 'tidy';
  act(pass: SweepPass): Promise<unknown>;
}

export type Sweep = RepairSweep | AnnotationSweep | BackwardSweep | TidySweep;

/** The `held_by` of a task that `unsorry pause` paused. */
export const PERSON = 'person';

/** A person has paused the task, or is the one to merge it. No sweep moves it backward, whatever the proofs say. */
export function waitsForPerson(task: Task, { land, autoMerge }: Settings): boolean {
  return task.held_by === PERSON || (task.state === 'in-review' && land === 'pull-request' && !autoMerge);
}

/** A pass by hand, or at the start of a run or worker, makes safe repairs without waiting out their grace. */
export const skipsGrace = ({ occasion }: SweepPass): boolean => occasion === 'hand' || occasion === 'start';

/** The mark that holds when a sweep with a `due` last ran. */
export const lastRun = (stage: string): string => `${stage}:ran`;

export async function isOverdue({ project, settings }: SweepPass, stage: string): Promise<boolean> {
  return (await secondsSinceCounted(project.board, lastRun(stage))) >= settings.choreSeconds;
}

/** A chore reads the whole board, so it runs only by hand and now and then on the schedule, and never in a `run`. */
export function chore(stage: string): Common {
  return {
    stages: [stage],
    due: async (pass) => pass.occasion === 'hand' || (pass.occasion === 'schedule' && isOverdue(pass, stage)),
  };
}
