import type { Fact, GoalFact, GoalStatus, RunFact } from '../core/cycle/facts.js';
import { toSignature } from '../core/cycle/lessons.js';
import { parseList } from './aisp.js';
import { formatViolation, RecordFile } from './recordFile.js';
import { checkDecompositionShape, checkGoalShape, checkIndexShape, checkRunShape, subsOf } from './rules.js';
import { isCount, isId, toInteger } from './values.js';

function goalFact(record: RecordFile): GoalFact {
  checkGoalShape(record);
  return {
    kind: 'goal',
    goal: record.stem,
    phase: record.get('phase') as GoalFact['phase'],
    status: record.get('status') as GoalStatus,
    affinity: toInteger(record.get('aff')),
    depth: Math.max(0, toInteger(record.get('depth'))),
    deps: [...new Set(parseList(record.get('deps') ?? ''))],
  };
}

function provedFact(record: RecordFile): Fact {
  checkIndexShape(record);
  record.expect('GB006', 'goal', isId, 'an id');
  return { kind: 'proved', goal: record.get('goal')!, sha: record.stem };
}

function runFact(record: RecordFile): RunFact {
  checkRunShape(record);
  const outcome = record.get('outcome') as RunFact['outcome'];
  const lesson = outcome === 'proved' ? undefined : toSignature(record.get('sig') ?? '');
  return {
    kind: 'run',
    goal: record.get('goal')!,
    outcome,
    provider: isId(record.get('provider')) ? record.get('provider')! : 'unknown',
    ended: record.get('ended')!,
    ...(isCount(record.get('lessons')) && { lessons: toInteger(record.get('lessons')) }),
    ...(lesson !== undefined && { lesson }),
  };
}

function decompositionFact(record: RecordFile): Fact {
  checkDecompositionShape(record);
  const subs = new Set(subsOf(record).map((sub) => sub.id));
  return { kind: 'decomposition', goal: record.get('parent')!, subs: [...subs] };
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
    const record = new RecordFile(path, stem, text);
    const fact = read(record);
    return record.violations[0] ? { kind: 'malformed', problem: formatViolation(record.violations[0]) } : fact;
  }
  return undefined;
}
