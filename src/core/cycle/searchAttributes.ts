import { defineSearchAttributeKey, SearchAttributeType, type SearchAttributePair } from '@temporalio/common';
import { SEARCH_ATTRIBUTES } from './cycle.js';
import type { CycleInput } from './inputs.js';

export type Progress = Partial<Record<keyof typeof SEARCH_ATTRIBUTES, string | undefined>>;

export function attributesOf(progress: Progress): SearchAttributePair[] {
  const given = Object.entries(progress).filter(([, value]) => value !== undefined);
  return given.map(([name, value]) => ({
    key: defineSearchAttributeKey(SEARCH_ATTRIBUTES[name as keyof Progress], SearchAttributeType.KEYWORD),
    value: value!,
  }));
}

/** Nearly every selected goal gets its first attempt at once, and each later change costs Temporal a write. */
export const firstAttributes = ({ offered, goal, selected }: CycleInput): SearchAttributePair[] =>
  attributesOf({ goal: offered ?? goal, step: selected && 'attempt 1' });
