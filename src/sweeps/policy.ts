import { sinceMarked } from '../board/history/marks.js';
import type { Task } from '../board/schema.js';
import type { Settings } from '../core/settings/index.js';
import type { Pass } from './sweep.js';

/** The `held_by` of a task that `unsorry pause` paused. */
export const PERSON = 'person';

/** Whether results are merged by a person, so that a task in review is theirs. */
function personMerges(settings: Settings): boolean {
  return settings.land === 'pull-request' && !settings.autoMerge;
}

/** No sweep moves such a task backward, whatever the proofs say. */
export function waitsForPerson(task: Task, settings: Settings): boolean {
  return task.held_by === PERSON || (task.state === 'in-review' && personMerges(settings));
}

/** A person, or a run or worker that is starting, wants what is safe at any time done now. */
export function unlessEager({ occasion }: Pass, seconds: number): number {
  return occasion === 'hand' || occasion === 'start' ? 0 : seconds;
}

export const lastRun = (stage: string): string => `${stage}:ran`;

export async function isOverdue({ project, settings }: Pass, stage: string): Promise<boolean> {
  return (await sinceMarked(project.board, lastRun(stage))) >= settings.choreSeconds;
}

/** A sweep that reads the whole board runs by hand, and now and then on the schedule. It never holds a run up. */
export function chore(stage: string): { stage: string; due(pass: Pass): Promise<boolean> } {
  return {
    stage,
    due: async (pass) => pass.occasion === 'hand' || (pass.occasion === 'schedule' && isOverdue(pass, stage)),
  };
}
