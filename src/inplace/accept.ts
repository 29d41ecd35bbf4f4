import type { ConstantRef } from '../core/goal/declaration.js';
import type { Proof, Split } from '../core/goal/proof.js';
import type { Run } from '../core/cycle/result.js';
import type { Draft } from '../git/tree.js';
import { decompose } from '../records/index.js';
import { changeKept, hasProof, readKept, type Late, type Rest } from './kept.js';
import { sourcePath, type Snapshot } from './snapshot.js';
import { lemmaOf, type Site } from './splits.js';
import { awaited, indexSha, restate } from './standing.js';

/** Where a finding has passed the gate: in the present context of its goal. */
export interface Present {
  draft: Draft;
  snapshot: Snapshot;
  site: Pick<Site, 'id' | 'path' | 'root'>;
}

async function restsOf({ snapshot, site }: Present, constants: ConstantRef[]): Promise<Rest[]> {
  const rests = new Map<string, Rest>();
  for (const constant of constants) {
    const goal = await snapshot.holder(constant, site.path);
    rests.set(
      goal?.id ?? constant.constant,
      goal ? { name: goal.declaration.name, goal: goal.id } : { name: constant.constant },
    );
  }
  return [...rests.values()];
}

/** Keeps a proof, unless the goal has one already that waits for less. */
async function acceptProof(present: Present, proof: Proof, constants: ConstantRef[], run: Run): Promise<void> {
  const { draft, snapshot, site } = present;
  const { context } = site.root;
  const restsOn = await restsOf(present, constants);
  const old = await readKept(draft, site.id);
  if (hasProof(old) && old.proof!.context === context) {
    const waits = await awaited(draft, restsOn);
    const isWorse =
      waits.some(({ isRefuted }) => isRefuted) || waits.length > (await awaited(draft, old.proof!.restsOn)).length;
    if (isWorse || old.standing === 'proved') return;
  }
  const isNew = ({ goal }: Rest): boolean => !old.proof?.restsOn.some((rest) => rest.goal === goal);
  if (old.standing === 'proved' && restsOn.some(isNew)) {
    // What it now rests on may have been proved from it, and must not hold it up in turn.
    await changeKept(draft, site.id, (kept) => (kept.proof = undefined));
    await restate(draft, [site.id]);
  }
  const { name } = (await lemmaOf(snapshot, site.id)) ?? site.root.declaration;
  await changeKept(draft, site.id, (kept) => (kept.proof = { proof, restsOn, name, run, context, holds: true }));
  for (const { goal } of restsOn) {
    if (goal) await changeKept(draft, goal, (kept) => (kept.dependents = [...new Set([...kept.dependents, site.id])]));
  }
  await restate(draft, [site.id]);
}

async function acceptSplit({ draft, site }: Present, split: Split, run: Run): Promise<void> {
  const { standing, splits } = await readKept(draft, site.id);
  const names = new Set(splits.flatMap((made) => made.split.lemmas.map(({ name }) => name)));
  if (standing === 'proved' || standing === 'refuted' || split.lemmas.some(({ name }) => names.has(name))) return;
  const subs = await decompose(draft, { goal: site.id, run }, split, (id) => ({
    sha: indexSha(id),
    lean: sourcePath(site.path),
  }));
  await changeKept(draft, site.id, (kept) =>
    kept.splits.push({ split, subs, context: site.root.context, holds: true }),
  );
}

export async function accept(present: Present, { finding, run }: Late): Promise<void> {
  if (finding.kind === 'proved') return acceptProof(present, finding.proof, finding.restsOn, run);
  if (finding.kind === 'decomposed') return acceptSplit(present, finding.split, run);
  const { draft, site } = present;
  const refutation = { refutation: finding.refutation, context: site.root.context, holds: true };
  await changeKept(draft, site.id, (kept) => (kept.refutation = refutation));
  await restate(draft, [site.id]);
}
