import type { Client } from '@temporalio/client';
import type { Settings } from '../core/settings/index.js';
import type { Project } from '../project/project.js';
import type { Prover } from '../provers/prover.js';

export interface StepSample {
  step: string;
  outcome: 'done' | 'fault';
  seconds: number;
}

/** What activities work with. A worker builds it once. */
export interface Services {
  project: Project;
  settings: Settings;
  client: Client;
  /** By name: `tactics`, and the chosen provider's. */
  provers: ReadonlyMap<string, Prover>;
  worker: {
    id: string;
    /** The goals that it is running a step of, each with the claim's token and the end of that step. */
    active: Map<string, { token: number; ended: Promise<unknown> }>;
    /** It is stopping, and takes no more work. */
    draining: boolean;
  };
  /** Lands every saved result, and says how many. */
  landSaved(): Promise<number>;
  /** Fires when the user stops a run. Its cycles then release their goals, and keep their progress. */
  interrupted: AbortSignal;
  /** Counts an activity that has ended. */
  observe(step: StepSample): void;
  report(line: string): void;
  /** The folders that steps write to, the state folder first. */
  folders: string[];
  /** Takes keys out of text that is about to be stored. */
  redact(text: string): string;
}
