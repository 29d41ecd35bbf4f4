export { holdsRecordFact, readRecordFact } from './facts.js';
export { createGoal, demote, flagRefuted, goalPath, isUnsettled, readGoal, reopen, type GoalRecord } from './goals.js';
export { findIndex, markProved, unprove } from './proved.js';
export { hasLanded, writeRun } from './runs.js';
export { decompose, nextSubNumber, readSplits, type RecordedSplit } from './splits.js';
export { rootOf, sha256, statementSha, toId } from './values.js';
