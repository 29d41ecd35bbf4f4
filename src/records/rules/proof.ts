import { MAX_SIGNATURE } from '../../core/cycle/lessons.js';
import { blockOf, NONE } from '../aisp.js';
import { isCount, isHandle, isId, isPositive, isRunId, isSha, isTimestamp, isToken } from '../values.js';
import {
  checkFrame,
  checkName,
  checkProse,
  expectField,
  expectOneOf,
  type RecordFile,
  type QueueLookup,
} from './rule.js';

/** Who proved it and how, which index and run records share. Only a run record must have the counts. */
function checkProvenance(record: RecordFile, code: string, measured: boolean): void {
  expectField(record, code, 'solver', isHandle, 'a GitHub user name');
  expectField(record, code, 'provider', isId, 'an id');
  for (const key of ['model', 'effort']) {
    expectField(record, code, key, (value) => !value || isToken(value), 'letters, digits and ._:+/-');
  }
  if (measured || record.fields.has('attempts')) expectField(record, code, 'attempts', isPositive, '1 or more');
  if (measured || record.fields.has('solve_s')) expectField(record, code, 'solve_s', isCount, 'whole seconds');
}

export function checkIndexShape(index: RecordFile): void {
  checkFrame(index, 'index');
  if (isSha(index.stem)) expectField(index, 'GB006', 'sha', (value) => value === index.stem, 'as in the file name');
  else index.report('GB006', 'the file name must be a sha of 64 hex digits');
}

export function checkIndex(index: RecordFile, queue: QueueLookup): void {
  checkIndexShape(index);
  if (!isSha(index.stem)) return;
  const goal = index.fields.get('goal');
  if ((queue.statementSha(goal) ?? index.stem) !== index.stem) {
    index.report('GB006', `its sha is not that of the statement in goals/${goal}.lean`);
  }
  if (!blockOf(index, 'Π')) return;
  expectField(index, 'GB019', 'agent', isId, 'an id');
  checkProvenance(index, 'GB019', false);
}

export function checkRunShape(run: RecordFile): void {
  checkFrame(run, 'run');
  checkName(run, 'run', ['goal', 'agent', 'id'], 'GB020');
  expectOneOf(run, 'GB020', 'outcome', ['proved', 'decomposed', 'failed']);
  expectField(run, 'GB020', 'ended', isTimestamp, 'a time such as 2026-06-14T11:44:53Z');
}

export function checkRun(run: RecordFile, queue: QueueLookup, knowsGoals: boolean): void {
  checkRunShape(run);
  checkProse(run);
  checkProvenance(run, 'GB020', true);
  expectField(run, 'GB020', 'id', isRunId, 'a run id such as 20260614t114453204841z-71afe531');
  if (knowsGoals) expectField(run, 'GB020', 'goal', queue.isGoal, 'a goal');
  if (run.fields.get('outcome') === 'proved') {
    expectField(run, 'GB020', 'sha', (sha) => isSha(sha) && queue.indexed(sha!), 'that of an index record');
  } else {
    expectField(run, 'GB020', 'sha', (sha = NONE) => sha === NONE, `${NONE} unless the run proved its goal`);
  }
  expectField(run, 'GB020', 'lessons', (value = '0') => isCount(value), 'a count');
  if (!blockOf(run, 'Δ')) return;
  const bounded = (sig = ''): boolean => sig !== '' && [...sig].length <= MAX_SIGNATURE;
  expectField(run, 'GB020', 'sig', bounded, `1 to ${MAX_SIGNATURE} characters`);
}
