import { upsertSearchAttributes, workflowInfo } from '@temporalio/workflow';
import type { CycleResult } from '../core/cycle/cycle.js';
import { attributesOf, type Progress } from '../core/cycle/searchAttributes.js';

/** Shows a workflow's goal, step and outcome in Temporal's workflow list. */
export function setProgress(progress: Progress): void {
  const attributes = attributesOf(progress);
  const shown = workflowInfo().typedSearchAttributes;
  // The swarm starts a cycle with its first step showing.
  if (attributes.every(({ key, value }) => shown.get(key) === value)) return;
  upsertSearchAttributes(attributes);
}

/** Shows a cycle as done, and gives its result. */
export function showOutcome(result: CycleResult): CycleResult {
  setProgress({ goal: result.goal, step: 'done', outcome: result.outcome });
  return result;
}
