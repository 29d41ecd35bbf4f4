import * as z from 'zod';
import type { Seen } from './tripleProof.js';

/**
 * Why a pass runs: a person asked, the schedule fired, a run or worker has begun, or a run is waiting on a quiet task.
 */
export const Occasion = z.enum(['hand', 'schedule', 'start', 'stall']);
export type Occasion = z.infer<typeof Occasion>;

export const SweepInput = z
  .strictObject({ dryRun: z.boolean().optional(), occasion: Occasion.optional() })
  .nullish()
  .transform((input) => ({ dryRun: input?.dryRun ?? false, occasion: input?.occasion ?? 'hand' }));
export type SweepRequest = z.infer<typeof SweepInput>;

/** A task that a backward sweep would move, if the three proofs held. */
export interface Suspect extends Seen {
  stage: string;
  reason: string;
  to: 'todo' | 'paused' | 'failed';
}

export interface SweepEntry {
  stage: string;
  goal: string | null;
  /** `due`: a dry run would have acted. */
  outcome: 'acted' | 'due' | 'noted' | 'no-action' | 'failed';
  words: string;
}

export interface Survey {
  entries: SweepEntry[];
  suspects: Suspect[];
  probeSeconds: number;
}

export interface SweepResult {
  /** What happened, in plain words. */
  summary: string;
  entries: SweepEntry[];
}

/** The workers that share a disk answer for its worktrees on this queue. */
export function diskQueue(taskQueue: string, disk: string): string {
  return `${taskQueue}-disk-${disk}`;
}

const COUNTED: Record<SweepEntry['outcome'], string> = {
  acted: 'Mended',
  due: 'Would mend',
  noted: 'Noted',
  'no-action': 'Left alone',
  failed: 'Could not sweep',
};
const NAMED = 5;

export function summarise(entries: SweepEntry[]): string {
  const sentences = Object.entries(COUNTED).flatMap(([outcome, verb]) => {
    const names = entries
      .filter((entry) => entry.outcome === outcome)
      .map(({ goal, stage }) => (goal === null ? stage : `${goal} (${stage})`));
    const more = names.length > NAMED ? ', and more' : '';
    return names.length === 0 ? [] : [`${verb}: ${names.slice(0, NAMED).join(', ')}${more}.`];
  });
  return sentences.join(' ') || 'The board is healthy: nothing is stuck.';
}
