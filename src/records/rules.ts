// The rules for each kind of record. Those of a `check…Shape` need no other file, and a record that breaks one is not
// used at all. The rest are reported only by `validate`.
import { MAX_SIGNATURE } from '../core/cycle/lessons.js';
import { NONE, parseList } from './aisp.js';
import { quoted, type RecordFile } from './recordFile.js';
import {
  isCount,
  isHandle,
  isId,
  isPositive,
  isRepositoryPath,
  isRunId,
  isSha,
  isTimestamp,
  isToken,
} from './values.js';

const STATUSES = ['open', 'blocked', 'proved', 'archived', 'translated', 'flagged'];
const MAX_SUBS = 8;
const SUB = /(sub[^≜\s;]{0,32})≜⟨id≜([^,⟨⟩\s]+)\s*,\s*sha≜([^⟨⟩\s]+)⟩/g;
const EDGE = /Post\(([^()]*)\)\s*⊆\s*Pre\(([^()]*)\)/g;
const TTL = { min: 600, max: 86_400 };
/** A translation is made twice, by two agents, and this branch does not say which goals are to be translated. */
const MAX_LIVE = 2;
const IN_REPOSITORY = 'a path inside the repository';
const A_TIME = 'a time such as 2026-06-14T11:44:53Z';

/** The rest of the queue, for the rules that look beyond one record. On the `claims` branch, any id passes for a goal. */
export interface QueueLookup {
  exists(path: string): boolean;
  isGoal(id: string | undefined): boolean;
  isToTranslate(id: string | undefined): boolean;
  /** Whether the library or an archive has this index record. */
  indexed(sha: string): boolean;
  /** The `sha` of `goals/<id>.lean`, if there is such a file. */
  statementSha(id: string | undefined): string | undefined;
}

export function checkGoalShape(goal: RecordFile): void {
  goal.checkFrameAndName('goal', ['id'], 'GB002');
  goal.expectOneOf('GB003', 'phase', ['prove', 'translate']);
  goal.expectOneOf('GB003', 'status', STATUSES);
  goal.expect('GB003', 'difficulty', (value) => /^\d$/.test(value ?? ''), 'from 0 to 9');
  if (goal.get('phase') === 'prove') {
    goal.expect('GB004', 'lean', (value) => value !== NONE && isRepositoryPath(value), IN_REPOSITORY);
  }
  goal.expect('GB007', 'deps', (value = '⟨⟩') => parseList(value)?.every(isId) ?? false, 'a list of ids: ⟨a,b⟩');
  goal.expect('GB008', 'src', isRepositoryPath, IN_REPOSITORY);
}

export function checkGoal(goal: RecordFile, queue: QueueLookup): void {
  checkGoalShape(goal);
  goal.checkProse();
  const { phase, status = '', lean, sha, src, deps = '' } = Object.fromEntries(goal.parsed.fields);
  if (phase === 'prove' && lean !== NONE && isRepositoryPath(lean) && !queue.exists(lean!)) {
    goal.report('GB004', `its Lean file ${quoted(lean)} does not exist`);
  }
  if (phase === 'translate') goal.expect('GB004', 'lean', (value = NONE) => value === NONE, `${NONE} to translate`);
  if (['proved', 'archived', 'translated'].includes(status)) {
    goal.expect('GB005', 'sha', isSha, `64 hex digits once a goal is ${status}`);
    if (status !== 'translated' && isSha(sha) && !queue.indexed(sha!)) {
      goal.report('GB006', `its index record library/index/${sha}.aisp does not exist`);
    }
  }
  for (const dep of parseList(deps) ?? []) {
    if (isId(dep) && !queue.isGoal(dep)) goal.report('GB007', `its dependency ${quoted(dep)} is not a goal`);
  }
  if (isRepositoryPath(src) && !queue.exists(src!)) goal.report('GB008', `its src ${quoted(src)} does not exist`);
}

export function checkTranslation(translation: RecordFile, queue: QueueLookup): void {
  translation.checkFrameAndName('translation', ['goal', 'agent'], 'GB002');
  translation.checkProse();
  translation.expect('GB009', 'stmt', Boolean, 'a statement');
  translation.expect('GB016', 'goal', queue.isToTranslate, 'a goal whose phase is translate');
}

export function subsOf(record: RecordFile): { label: string; id: string; sha: string }[] {
  const found = (record.block('Σ') ?? '').matchAll(SUB);
  return Array.from(found, (match) => ({ label: match[1]!, id: match[2]!, sha: match[3]! }));
}

/** Repeatedly drops the edges whose target has no outgoing edge. Any edge that remains is on a cycle, or leads to one. */
function hasCycle(edges: string[][]): boolean {
  const sources = new Set(edges.map(([from]) => from));
  const rest = edges.filter(([, to]) => sources.has(to));
  return rest.length < edges.length ? hasCycle(rest) : rest.length > 0;
}

export function checkDecompositionShape(record: RecordFile): void {
  record.checkFrameAndName('decomposition', ['parent', 'agent'], 'GB002');
  const subs = subsOf(record);
  if (subs.length < 1 || subs.length > MAX_SUBS) {
    record.report('GB016', `it has ${subs.length} subs, and must have 1 to ${MAX_SUBS}`);
    return;
  }
  for (const { id } of subs) {
    if (!isId(id)) record.report('GB016', `the sub ${quoted(id)} is not an id`);
    if (id === record.get('parent')) record.report('GB016', `the sub ${quoted(id)} is the parent itself`);
  }
  const labels = new Set(['parent', ...subs.map((sub) => sub.label)]);
  const edges = Array.from((record.block('Γ') ?? '').matchAll(EDGE), (match) =>
    match.slice(1).map((end) => end.trim()),
  );
  const stray = edges.flat().find((end) => !labels.has(end));
  if (stray !== undefined) record.report('GB016', `an edge names ${quoted(stray)}, which is not the parent or a sub`);
  else if (hasCycle(edges)) record.report('GB016', 'its edges form a cycle');
}

export function checkDecomposition(record: RecordFile, queue: QueueLookup): void {
  checkDecompositionShape(record);
  record.checkProse();
  record.expect('GB016', 'parent', queue.isGoal, 'a goal');
  for (const { id, sha } of subsOf(record).filter((sub) => isId(sub.id))) {
    if (!queue.isGoal(id)) record.report('GB016', `the sub ${quoted(id)} is not a goal`);
    if (!isSha(sha) || (queue.statementSha(id) ?? sha) !== sha) {
      record.report('GB016', `the sha of the sub ${quoted(id)} is not that of its statement`);
    }
  }
}

/** Who proved it and how, which index and run records share. Only a run record must have the counts. */
function checkProvenance(record: RecordFile, code: string, measured: boolean): void {
  record.expect(code, 'solver', isHandle, 'a GitHub user name');
  record.expect(code, 'provider', isId, 'an id');
  for (const key of ['model', 'effort']) {
    record.expect(code, key, (value) => !value || isToken(value), 'letters, digits and ._:+/-');
  }
  if (measured || record.parsed.fields.has('attempts')) record.expect(code, 'attempts', isPositive, '1 or more');
  if (measured || record.parsed.fields.has('solve_s')) record.expect(code, 'solve_s', isCount, 'whole seconds');
}

export function checkIndexShape(index: RecordFile): void {
  index.checkFrame('index');
  if (isSha(index.stem)) index.expect('GB006', 'sha', (value) => value === index.stem, 'as in the file name');
  else index.report('GB006', 'the file name must be a sha of 64 hex digits');
}

export function checkIndex(index: RecordFile, queue: QueueLookup): void {
  checkIndexShape(index);
  if (!isSha(index.stem)) return;
  const goal = index.get('goal');
  if ((queue.statementSha(goal) ?? index.stem) !== index.stem) {
    index.report('GB006', `its sha is not that of the statement in goals/${goal}.lean`);
  }
  if (index.block('Π') === undefined) return;
  index.expect('GB019', 'agent', isId, 'an id');
  checkProvenance(index, 'GB019', false);
}

export function checkRunShape(run: RecordFile): void {
  run.checkFrameAndName('run', ['goal', 'agent', 'id'], 'GB020');
  run.expectOneOf('GB020', 'outcome', ['proved', 'decomposed', 'failed']);
  run.expect('GB020', 'ended', isTimestamp, A_TIME);
}

export function checkRun(run: RecordFile, queue: QueueLookup): void {
  checkRunShape(run);
  run.checkProse();
  checkProvenance(run, 'GB020', true);
  run.expect('GB020', 'id', isRunId, 'a run id such as 20260614t114453204841z-71afe531');
  run.expect('GB020', 'goal', queue.isGoal, 'a goal');
  if (run.get('outcome') === 'proved') {
    run.expect('GB020', 'sha', (sha) => isSha(sha) && queue.indexed(sha!), 'that of an index record');
  } else {
    run.expect('GB020', 'sha', (sha = NONE) => sha === NONE, `${NONE} unless the run proved its goal`);
  }
  run.expect('GB020', 'lessons', (value = '0') => isCount(value), 'a count');
  if (run.block('Δ') === undefined) return;
  const bounded = (sig = ''): boolean => sig !== '' && [...sig].length <= MAX_SIGNATURE;
  run.expect('GB020', 'sig', bounded, `1 to ${MAX_SIGNATURE} characters`);
}

/** In milliseconds since the epoch, or nothing when the claim's times cannot be read. */
function expiry(claim: RecordFile): number | undefined {
  const [ts, ttl] = [claim.get('ts'), claim.get('ttl')];
  return isTimestamp(ts) && isCount(ttl) ? Date.parse(ts!) + Number(ttl) * 1000 : undefined;
}

/** The rules of the `claims` branch. */
export function checkClaims(claims: RecordFile[], now: Date): void {
  const live = new Map<string | undefined, RecordFile[]>();
  for (const claim of claims) {
    claim.checkFrameAndName('claim', ['goal', 'agent'], 'GB011', 'GB010');
    claim.expect('GB011', 'ts', isTimestamp, A_TIME);
    const inRange = (ttl: string | undefined): boolean => isCount(ttl) && +ttl! >= TTL.min && +ttl! <= TTL.max;
    claim.expect('GB012', 'ttl', inRange, `from ${TTL.min} to ${TTL.max}`);
    const [end, goal] = [expiry(claim), claim.get('goal') ?? claim.stem.split('.')[0]];
    if (end === undefined) continue;
    if (now.getTime() > end) claim.report('GB013', `it expired at ${new Date(end).toISOString()}`);
    else live.set(goal, [...(live.get(goal) ?? []), claim]);
  }
  for (const [goal, rivals] of live) {
    for (const claim of rivals) {
      const agent = claim.get('agent');
      if (rivals.length > MAX_LIVE)
        claim.report('GB014', `${quoted(goal)} has ${rivals.length} live claims, of ${MAX_LIVE} allowed`);
      if (agent && rivals.some((other) => other !== claim && other.get('agent') === agent)) {
        claim.report('GB015', `${quoted(agent)} has more than one live claim on ${quoted(goal)}`);
      }
    }
  }
}
