import { parseRecord, setField } from '../../records/aisp.js';
import { toInteger } from '../../records/values.js';

const FINAL = ['proved', 'archived'];

/**
 * Carries the swarm's unapplied edits of a goal record over to the working tree's version, whose other bytes all stay.
 * The swarm edits only `status`, `sha` and `aff`.
 */
export function mergeGoalRecord(base: string, ours: string, theirs: string): string {
  const [was, our, their] = [base, ours, theirs].map((text) => {
    const { fields } = parseRecord(text);
    return { status: fields.get('status'), sha: fields.get('sha'), aff: toInteger(fields.get('aff')) };
  }) as [Tracked, Tracked, Tracked];
  if (FINAL.includes(their.status ?? '')) return theirs;
  let merged = theirs;
  // A proof is a fact, and outranks any other status that was set meanwhile.
  if (our.status !== was.status && (their.status === was.status || our.status === 'proved')) {
    merged = setField(merged, 'status', our.status!);
    if (our.sha !== undefined && our.sha !== was.sha) merged = setField(merged, 'sha', our.sha);
  }
  // Demotions on both sides add up. An affinity that a person has raised stands.
  if (our.aff !== was.aff && our.aff !== their.aff && their.aff <= was.aff) {
    merged = setField(merged, 'aff', String(their.aff + our.aff - was.aff));
  }
  return merged;
}

interface Tracked {
  status: string | undefined;
  sha: string | undefined;
  aff: number;
}
