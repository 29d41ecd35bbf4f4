import { defineSearchAttributeKey, SearchAttributeType } from '@temporalio/common';
import { upsertSearchAttributes } from '@temporalio/workflow';
import { SEARCH_ATTRIBUTES, type CycleResult } from '../core/cycle/cycle.js';

type Story = Partial<Record<keyof typeof SEARCH_ATTRIBUTES, string>>;

/** Shows a workflow's goal, step and outcome in Temporal's workflow list. */
export function setProgress(story: Story): void {
  const told = Object.entries(story).filter(([, value]) => value !== undefined);
  upsertSearchAttributes(
    told.map(([name, value]) => ({
      key: defineSearchAttributeKey(SEARCH_ATTRIBUTES[name as keyof Story], SearchAttributeType.KEYWORD),
      value,
    })),
  );
}

export function ending(result: CycleResult): CycleResult {
  setProgress({ goal: result.goal, step: 'done', outcome: result.outcome });
  return result;
}
