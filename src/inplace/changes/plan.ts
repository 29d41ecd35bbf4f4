import { groupBy } from '../../board/database/chunks.js';
import type { Proof } from '../../core/goal/proof.js';
import { proofEdits } from '../../core/leanText/render.js';
import { applyEdits, type Edit } from '../../core/leanText/text.js';
import { isInScope } from '../../core/scope.js';
import { byCodeUnits } from '../../core/strings.js';
import type { Sources } from '../../lake/workspace.js';
import { digest } from '../../tools/files.js';
import { fileContexts, type FileContext } from '../contexts.js';
import type { Goal } from '../goals.js';
import { withFreeNames } from '../helpers.js';
import { unprovedDependencies } from '../outcome.js';
import { hasProof, readResults, type OpenDependency } from '../results.js';
import type { Snapshot } from '../snapshot.js';

/** A proof that is to go into a user's file. */
export interface Splice {
  file: string;
  goal: Goal;
  proof: Proof;
  restsOn: OpenDependency[];
  /** `joint`: it waits only for members of its `mutual` block, and is proved if they all check together. */
  outcome: 'proved' | 'joint' | 'conditional';
}

/** The members of one command share a span. */
export function byCommand(splices: Splice[]): Splice[][] {
  return [...groupBy(splices, ({ goal, file }) => `${goal.declaration.span.start} ${file}`).values()];
}

async function markJoint(snapshot: Snapshot, command: Splice[]): Promise<void> {
  const waits = new Map<string, OpenDependency[]>();
  for (const { goal, restsOn, outcome } of command) {
    if (outcome === 'conditional') waits.set(goal.id, await unprovedDependencies(snapshot.tree, restsOn));
  }
  for (let size = -1; size !== waits.size;) {
    size = waits.size;
    for (const [id, others] of waits) if (!others.every(({ goal }) => waits.has(goal ?? ''))) waits.delete(id);
  }
  for (const splice of command) if (waits.has(splice.goal.id)) splice.outcome = 'joint';
}

/**
 * The proofs in scope and those that they rest on, each after all that it can use. Those that are `withheld` are left
 * out, and any that rests on one joins them.
 */
export async function plan(
  snapshot: Snapshot,
  scope: string,
  allowConditional: boolean,
  withheld: Map<string, string>,
): Promise<Splice[]> {
  const scoped = Object.entries(snapshot.manifest.files).filter(([file]) => isInScope(scope, file));
  const wanted = new Set(scoped.flatMap(([, entry]) => entry.surveyed?.goals ?? []));
  const splices = new Map<string, Splice>();
  const reachable = new Set(wanted);
  for (const id of reachable) {
    const results = await readResults(snapshot.tree, id);
    const found = hasProof(results) ? await snapshot.find(id) : undefined;
    if (!found || found.goal.declaration.skipped || results.proof!.context !== found.goal.context) continue;
    const { proof, restsOn } = results.proof!;
    splices.set(id, { ...found, proof, restsOn, outcome: results.outcome === 'proved' ? 'proved' : 'conditional' });
    for (const { goal } of restsOn) if (goal !== undefined) reachable.add(goal);
  }
  for (const command of byCommand([...splices.values()])) await markJoint(snapshot, command);

  // Iteration reaches the entries that it adds.
  for (const [id, reason] of withheld) {
    splices.delete(id);
    for (const [user, { restsOn }] of splices) if (restsOn.some(({ goal }) => goal === id)) withheld.set(user, reason);
  }

  const chosen: Splice[] = [];
  for (const id of wanted) {
    const splice = splices.get(id);
    if (!splice || (splice.outcome === 'conditional' && !allowConditional)) continue;
    chosen.push(splice);
    for (const { goal } of splice.restsOn) if (goal !== undefined) wanted.add(goal);
  }
  const depth = ({ file }: Splice): number => snapshot.fileContexts.get(file)!.depth;
  return chosen.sort(
    (a, b) =>
      depth(a) - depth(b) ||
      byCodeUnits(a.file, b.file) ||
      a.goal.declaration.span.start - b.goal.declaration.span.start ||
      a.goal.index - b.goal.index,
  );
}

export interface Spliced {
  splices: Splice[];
  edits: (Edit & { splice: Splice })[];
}

/** The project as it would be with some proofs written. */
export interface Preview {
  base: Sources;
  sources: Sources;
  changed: Map<string, Spliced>;
  fileContexts: Map<string, FileContext>;
}

export async function previewWith(snapshot: Snapshot, splices: Splice[]): Promise<Preview> {
  const base = await snapshot.sources();
  const changed = new Map<string, Spliced & { names: Set<string> }>();
  for (const splice of splices) {
    const file = changed.get(splice.file) ?? { splices: [], edits: [], names: new Set<string>() };
    changed.set(splice.file, file);
    // Each proof was found without the others, so two may have chosen one name for their helpers.
    const proof = withFreeNames(splice.proof, file.names);
    const edits = proofEdits(base.texts.get(splice.file)!, splice.goal.declaration, proof);
    file.splices.push(splice);
    file.edits.push(...edits.map((edit) => ({ ...edit, splice })));
  }
  const texts = new Map(base.texts);
  for (const [file, { edits }] of changed) texts.set(file, applyEdits(base.texts.get(file)!, edits));
  const { configuration, files } = snapshot.manifest;
  const hashOf = (file: string): string => (changed.has(file) ? digest([texts.get(file)]) : (files[file]?.hash ?? ''));
  return {
    base,
    sources: { name: 'proved', texts },
    changed,
    fileContexts: fileContexts(snapshot.graph, configuration, hashOf),
  };
}

/** The proof in whose declaration or helpers this offset of the finished text lies, where there is just one. */
export function spliceAt({ splices, edits }: Spliced, offset: number): Splice | undefined {
  let shift = 0;
  for (const edit of edits.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    if (offset < edit.start + shift) break;
    if (offset < edit.start + shift + edit.text.length) return edit.splice;
    shift += edit.text.length - (edit.end - edit.start);
  }
  const around = splices.filter(({ goal: { declaration } }) => {
    return declaration.span.start <= offset - shift && offset - shift < declaration.span.end;
  });
  return around.length === 1 ? around[0] : undefined;
}
