import type { Fact, GoalFact, GoalStatus, RunFact } from '../core/cycle/facts.js';
import { toSignature } from '../core/cycle/lessons.js';
import { parseList, parseRecord } from './aisp.js';
import { checkDecompositionShape, subsOf } from './rules/decomposition.js';
import { checkGoalShape } from './rules/goal.js';
import { checkIndexShape, checkRunShape } from './rules/proof.js';
import { expectField, formatViolation, type RecordFile } from './rules/rule.js';
import { isCount, isId, toInteger } from './values.js';

function goalFact(record: RecordFile): GoalFact {
  checkGoalShape(record);
  const { fields } = record;
  return {
    kind: 'goal',
    goal: record.stem,
    phase: fields.get('phase') as GoalFact['phase'],
    status: fields.get('status') as GoalStatus,
    affinity: toInteger(fields.get('aff')),
    depth: Math.max(0, toInteger(fields.get('depth'))),
    deps: [...new Set(parseList(fields.get('deps') ?? ''))],
  };
}

function provedFact(record: RecordFile): Fact {
  checkIndexShape(record);
  expectField(record, 'GB006', 'goal', isId, 'an id');
  return { kind: 'proved', goal: record.fields.get('goal')!, sha: record.stem };
}

function runFact(record: RecordFile): RunFact {
  checkRunShape(record);
  const { fields } = record;
  const outcome = fields.get('outcome') as RunFact['outcome'];
  const lesson = outcome === 'proved' ? undefined : toSignature(fields.get('sig') ?? '');
  return {
    kind: 'run',
    goal: fields.get('goal')!,
    outcome,
    provider: isId(fields.get('provider')) ? fields.get('provider')! : 'unknown',
    ended: fields.get('ended')!,
    ...(isCount(fields.get('lessons')) && { lessons: toInteger(fields.get('lessons')) }),
    ...(lesson !== undefined && { lesson }),
  };
}

function decompositionFact(record: RecordFile): Fact {
  checkDecompositionShape(record);
  const subs = new Set(subsOf(record).map((sub) => sub.id));
  return { kind: 'decomposition', goal: record.fields.get('parent')!, subs: [...subs] };
}

/** Each pattern captures the file name that the record's fields must agree with. */
const READERS: [RegExp, (record: RecordFile) => Fact][] = [
  [/^goals\/([^/]+)\.aisp$/, goalFact],
  [/^(?:packages\/[^/]+\/)?library\/index\/([^/]+)(?:\/[^/]+)?\.aisp$/, provedFact],
  [/^proof-runs\/([^/]+)\.aisp$/, runFact],
  [/^decompositions\/([^/]+)\.aisp$/, decompositionFact],
];

export function holdsRecordFact(path: string): boolean {
  return READERS.some(([pattern]) => pattern.test(path));
}

/** A record is `malformed` only if its meaning is unclear. `validate` also reports lesser faults. */
export function readRecordFact(path: string, text: string): Fact | undefined {
  for (const [pattern, read] of READERS) {
    const stem = pattern.exec(path)?.[1];
    if (stem === undefined) continue;
    let problem: string | undefined;
    const report = (code: string, message: string): void => {
      problem ??= formatViolation({ code, path, message });
    };
    const fact = read({ ...parseRecord(text), stem, report });
    return problem === undefined ? fact : { kind: 'malformed', problem };
  }
  return undefined;
}
