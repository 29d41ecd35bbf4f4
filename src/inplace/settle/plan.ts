import { groupBy } from '../../board/database/chunks.js';
import type { Proof } from '../../core/goal/proof.js';
import { isInScope } from '../../core/scope.js';
import { byCodeUnits } from '../../core/strings.js';
import type { Goal } from '../goals.js';
import { hasProof, readKept, type Kept } from '../kept.js';
import type { Snapshot } from '../snapshot.js';
import { awaited } from '../standing.js';

/** A proof that is to go into a user's file. */
export interface Splice {
  file: string;
  goal: Goal;
  proof: Proof;
  /** `joint`: it waits only for members of its `mutual` block, and is proved if they all check together. */
  standing: 'proved' | 'joint' | 'conditional';
}

/** The members of one command share a span. */
export function byCommand(splices: Splice[]): Splice[][] {
  return [...groupBy(splices, ({ goal, file }) => `${goal.declaration.span.start} ${file}`).values()];
}

async function markJoint(snapshot: Snapshot, command: Splice[], keptOf: Map<string, Kept>): Promise<void> {
  const waits = new Map<string, (string | undefined)[]>();
  for (const { goal } of command.filter(({ standing }) => standing === 'conditional')) {
    waits.set(
      goal.id,
      (await awaited(snapshot.tree, keptOf.get(goal.id)!.proof!.restsOn)).map((rest) => rest.goal),
    );
  }
  for (let size = -1; size !== waits.size;) {
    size = waits.size;
    for (const [id, others] of waits) if (!others.every((other) => waits.has(other ?? ''))) waits.delete(id);
  }
  for (const splice of command) if (waits.has(splice.goal.id)) splice.standing = 'joint';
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
  const keptOf = new Map<string, Kept>();
  const splices = new Map<string, Splice>();
  const reachable = new Set(wanted);
  for (const id of reachable) {
    const kept = await readKept(snapshot.tree, id);
    const found = hasProof(kept) ? await snapshot.find(id) : undefined;
    if (!found || found.goal.declaration.skipped || kept.proof!.context !== found.goal.context) continue;
    keptOf.set(id, kept);
    splices.set(id, {
      ...found,
      proof: kept.proof!.proof,
      standing: kept.standing === 'proved' ? 'proved' : 'conditional',
    });
    for (const { goal } of kept.proof!.restsOn) if (goal !== undefined) reachable.add(goal);
  }
  for (const command of byCommand([...splices.values()])) await markJoint(snapshot, command, keptOf);

  // Iteration reaches the entries that it adds.
  for (const [id, reason] of withheld) {
    splices.delete(id);
    for (const user of keptOf.get(id)?.dependents ?? []) {
      if (keptOf.get(user)?.proof!.restsOn.some(({ goal }) => goal === id)) withheld.set(user, reason);
    }
  }

  const chosen: Splice[] = [];
  for (const id of wanted) {
    const splice = splices.get(id);
    if (!splice || (splice.standing === 'conditional' && !allowConditional)) continue;
    chosen.push(splice);
    for (const { goal } of keptOf.get(id)!.proof!.restsOn) if (goal !== undefined) wanted.add(goal);
  }
  const depth = ({ file }: Splice): number => snapshot.standings.get(file)!.depth;
  return chosen.sort(
    (a, b) =>
      depth(a) - depth(b) ||
      byCodeUnits(a.file, b.file) ||
      a.goal.declaration.span.start - b.goal.declaration.span.start ||
      a.goal.index - b.goal.index,
  );
}
