import { blockOf, type ParsedRecord } from '../aisp.js';
import { isId, isSha } from '../values.js';
import { checkFrame, checkName, checkProse, expectField, quoted, type RecordFile, type QueueLookup } from './rule.js';

const MAX_SUBS = 8;
const SUB = /(sub[^≜\s;]{0,32})≜⟨id≜([^,⟨⟩\s]+)\s*,\s*sha≜([^⟨⟩\s]+)⟩/g;
const EDGE = /Post\(([^()]*)\)\s*⊆\s*Pre\(([^()]*)\)/g;

export function subsOf(record: ParsedRecord): { label: string; id: string; sha: string }[] {
  const found = (blockOf(record, 'Σ')?.body ?? '').matchAll(SUB);
  return Array.from(found, (match) => ({ label: match[1]!, id: match[2]!, sha: match[3]! }));
}

/** Repeatedly drops the edges whose target has no outgoing edge. Any edge that remains is on a cycle, or leads to one. */
function hasCycle(edges: string[][]): boolean {
  const sources = new Set(edges.map(([from]) => from));
  const rest = edges.filter(([, to]) => sources.has(to));
  return rest.length < edges.length ? hasCycle(rest) : rest.length > 0;
}

export function checkDecompositionShape(record: RecordFile): void {
  checkFrame(record, 'decomposition');
  checkName(record, 'decomposition', ['parent', 'agent'], 'GB002');
  const subs = subsOf(record);
  if (subs.length < 1 || subs.length > MAX_SUBS) {
    record.report('GB016', `it has ${subs.length} subs, and must have 1 to ${MAX_SUBS}`);
    return;
  }
  for (const { id } of subs) {
    if (!isId(id)) record.report('GB016', `the sub ${quoted(id)} is not an id`);
    if (id === record.fields.get('parent')) record.report('GB016', `the sub ${quoted(id)} is the parent itself`);
  }
  const labels = new Set(['parent', ...subs.map((sub) => sub.label)]);
  const edges = Array.from((blockOf(record, 'Γ')?.body ?? '').matchAll(EDGE), (match) =>
    match.slice(1).map((end) => end.trim()),
  );
  const stray = edges.flat().find((end) => !labels.has(end));
  if (stray !== undefined) record.report('GB016', `an edge names ${quoted(stray)}, which is not the parent or a sub`);
  else if (hasCycle(edges)) record.report('GB016', 'its edges form a cycle');
}

export function checkDecomposition(record: RecordFile, queue: QueueLookup, knowsGoals: boolean): void {
  checkDecompositionShape(record);
  checkProse(record);
  if (knowsGoals) expectField(record, 'GB016', 'parent', queue.isGoal, 'a goal');
  for (const { id, sha } of subsOf(record).filter((sub) => isId(sub.id))) {
    if (knowsGoals && !queue.isGoal(id)) record.report('GB016', `the sub ${quoted(id)} is not a goal`);
    if (!isSha(sha) || (queue.statementSha(id) ?? sha) !== sha) {
      record.report('GB016', `the sha of the sub ${quoted(id)} is not that of its statement`);
    }
  }
}
