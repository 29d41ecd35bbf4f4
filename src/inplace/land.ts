import type { Result } from '../core/cycle/result.js';
import type { Draft } from '../git/tree.js';
import { demote, hasLanded, readGoal, rootOf, writeRun } from '../records/index.js';
import { accept } from './accept.js';
import { changeKept, likenessPath, RECHECK } from './kept.js';
import type { Extra } from './pieces.js';
import type { Project } from './project.js';
import { isBarred, withPremises } from './splits.js';
import { indexSha } from './standing.js';

/** The goal that a declaration has become, when its file was renamed before its proof landed. */
async function heirOf(draft: Draft, extra: Partial<Extra>, goal: string): Promise<string | undefined> {
  const heir = extra.likeness === undefined ? undefined : await draft.read(likenessPath(extra.likeness));
  return heir === goal ? undefined : heir;
}

export async function land(
  project: Project,
  draft: Draft,
  result: Result,
  affinityFloor: number | undefined,
): Promise<void> {
  const { goal: id, run } = result;
  if (!(await readGoal(draft, id)) || (await hasLanded(draft, result))) return;
  const snapshot = await project.snapshot(draft);
  const found = await snapshot.find(id);
  const isCurrent = found?.goal.context === result.context && !found.goal.declaration.skipped;
  const extra = (result.extra ?? {}) as Partial<Extra>;
  let { finding } = result;

  if (finding.kind === 'failed') {
    if (!isCurrent) return;
    writeRun(draft, result);
    return demote(draft, id, affinityFloor);
  }
  // A goal may be gone only because its file is broken or has moved, so its proof is kept all the same.
  if (!found && finding.kind !== 'proved') return;
  writeRun(draft, result, finding.kind === 'proved' ? indexSha(id) : undefined);
  if (finding.kind === 'proved') {
    const proof = withPremises(finding.proof, extra.premises ?? []);
    // To keep it would only have it revoked, and its goal tried, without end.
    if (await isBarred(snapshot, id, proof)) return;
    finding = { ...finding, proof };
  }
  if (finding.kind === 'decomposed') await changeKept(draft, id, (kept) => (kept.fingerprint = extra.fingerprint));
  const late = { finding, run };
  if (isCurrent) return accept({ draft, snapshot, site: { id, path: found.file, root: found.goal } }, late);
  const heir = found || id !== rootOf(id) ? undefined : await heirOf(draft, extra, id);
  for (const goal of heir === undefined ? [id] : [id, heir]) {
    await changeKept(draft, goal, (kept) => kept.late.push(late));
    draft.write(`${RECHECK}/${rootOf(goal)}`, '');
  }
}
