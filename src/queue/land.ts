import { codeOf } from '../core/leanText/lexer.js';
import { refutationText } from '../core/leanText/negation.js';
import type { Proof, Split } from '../core/goal/proof.js';
import { renderThrough } from '../core/leanText/render.js';
import type { Result } from '../core/cycle/result.js';
import type { Workpiece } from '../core/goal/workpiece.js';
import type { Draft, Tree } from '../git/tree.js';
import * as records from '../records/index.js';
import { renderJson } from '../records/json.js';
import { freeProofPath } from './open.js';
import { leanPath, refutationPath } from './paths.js';
import { definitionsModule, importStamp, Plan, sharedImports, workText } from './plan.js';
import { closing, paragraphs, subGoal } from './text/compose.js';

function proofModule(id: string, plan: Plan, proof: Proof): string {
  const target = { ...plan.target, holes: plan.target.holes.map((hole) => ({ ...hole, goals: [] })) };
  return paragraphs(renderThrough(workText(id, plan), target, proof).trimEnd(), closing(plan.goal));
}

async function landSplit(draft: Draft, result: Result, plan: Plan, split: Split): Promise<void> {
  for (const [path, text] of definitionsModule(result.goal, plan.goal)) {
    if ((await draft.read(path)) === undefined) draft.write(path, text);
  }
  const imports = sharedImports(result.goal, plan);
  await records.decompose(draft, result, split, (id, lemma) => {
    const text = subGoal(plan.goal, imports, lemma);
    draft.write(leanPath(id), text);
    return { sha: records.statementSha(text), lean: leanPath(id), deps: plan.premises.map(({ goal }) => goal) };
  });
}

/** Whether the goal and what it imports are still the code that the finding was checked against. */
export async function stillHolds(draft: Tree, id: string, plan: Plan): Promise<boolean> {
  const now = await draft.read(leanPath(id));
  if (now === undefined || codeOf(now) !== codeOf(plan.goal.text)) return false;
  return (await importStamp(draft, workText(id, plan))) === plan.imported;
}

export async function land(draft: Draft, result: Result, affinityFloor: number | undefined): Promise<void> {
  const { goal, finding } = result;
  const record = await records.readGoal(draft, goal);
  if (!record || record.status === 'archived' || (await records.hasLanded(draft, result))) return;
  // A goal file is never edited, so a proof that rests on another one's `sorry` could never become whole.
  if (finding.kind === 'failed' || (finding.kind === 'proved' && finding.restsOn.length > 0)) {
    await records.demote(draft, goal, affinityFloor);
    return records.writeRun(draft, { ...result, finding: { kind: 'failed' } });
  }
  const plan = Plan.parse(result.extra);
  if (!(await stillHolds(draft, goal, plan))) return;
  const sha = records.statementSha((await draft.read(leanPath(goal)))!);
  if (await records.findIndex(draft, goal, sha)) {
    if (finding.kind === 'proved') records.writeRun(draft, result, sha);
    return;
  }
  if (finding.kind === 'proved') {
    draft.write(await freeProofPath(draft, goal), proofModule(goal, plan, finding.proof));
    await records.markProved(draft, result, { sha, name: plan.target.name });
    return records.writeRun(draft, result, sha);
  }
  if (finding.kind === 'refuted') {
    const piece = { file: { text: workText(goal, plan) }, target: plan.target } as Workpiece;
    const text = refutationText(piece, finding.refutation.proof);
    draft.write(refutationPath(goal, 'lean'), paragraphs(text.trimEnd(), closing(plan.goal)));
    draft.write(refutationPath(goal, 'json'), renderJson({ values: finding.refutation.values }));
    await records.flagRefuted(draft, goal);
  } else if (records.isUnsettled(record)) {
    await landSplit(draft, result, plan, finding.split);
  }
  records.writeRun(draft, result);
}
