import { defineSearchAttributeKey, SearchAttributeType } from '@temporalio/common';
import { upsertSearchAttributes } from '@temporalio/workflow';
import { SEARCH_ATTRIBUTES, type CycleResult } from '../core/cycle/cycle.js';

type Progress = Partial<Record<keyof typeof SEARCH_ATTRIBUTES, string>>;

/** Shows a workflow's goal, step and outcome in Temporal's workflow list. */
export function setProgress(progress: Progress): void {
  const given = Object.entries(progress).filter(([, value]) => value !== undefined);
  upsertSearchAttributes(
    given.map(([name, value]) => ({
      key: defineSearchAttributeKey(SEARCH_ATTRIBUTES[name as keyof Progress], SearchAttributeType.KEYWORD),
      value,
    })),
  );
}

/** Shows a cycle as done, and gives its result. */
export function showOutcome(result: CycleResult): CycleResult {
  setProgress({ goal: result.goal, step: 'done', outcome: result.outcome });
  return result;
}
