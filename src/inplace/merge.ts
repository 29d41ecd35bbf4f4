import type { Draft } from '../git/tree.js';
import { createGoal, goalPath } from '../records/index.js';
import { filePath, writeFileFact } from './facts.js';
import { likeness, type Goal } from './goals.js';
import type { Standing } from './imports.js';
import { writeJson } from './json.js';
import { changeKept, checkedResults, family, isInDoubt, likenessPath, readKept, RECHECK, type Late } from './kept.js';
import type { Ledger } from './settle/ledger.js';
import { sourcePath, surveyPath, writeManifest, type FileSurvey, type Manifest, type Snapshot } from './snapshot.js';

export interface Update {
  manifest: Manifest;
  standings: ReadonlyMap<string, Standing>;
  texts: ReadonlyMap<string, string>;
  surveys: ReadonlyMap<string, FileSurvey>;
  ledger: Ledger;
}

/** A declaration that has moved to another file is a new goal, and is offered the proof that it had. */
async function inherit(draft: Draft, goal: Goal): Promise<void> {
  const path = likenessPath(likeness(goal.declaration));
  const former = await draft.read(path);
  draft.write(path, goal.id);
  if (former === undefined || former === goal.id || (await readKept(draft, goal.id)).proof?.context === goal.context)
    return;
  const { proof, late } = await readKept(draft, former);
  const own: Late[] = proof ? [{ finding: { kind: 'proved', proof: proof.proof, restsOn: [] }, run: proof.run }] : [];
  const offered = [...own, ...late.filter(({ finding }) => finding.kind === 'proved')];
  if (offered.length > 0) await changeKept(draft, goal.id, (kept) => kept.late.push(...offered));
}

/** `settled` is the goal's earlier context, when nothing has changed since but that settled proofs were written. */
async function review(draft: Draft, goal: Goal, settled: string | undefined): Promise<void> {
  for (const member of await family(draft, goal.id)) {
    let { kept } = member;
    if (checkedResults(kept).some(({ context }) => context === settled)) {
      kept = await changeKept(draft, member.goal, (next) => {
        for (const result of checkedResults(next)) if (result.context === settled) result.context = goal.context;
      });
    }
    if (isInDoubt(kept, goal.context)) draft.write(`${RECHECK}/${goal.id}`, '');
  }
}

async function mergeGoals(draft: Draft, old: Snapshot, file: string, goals: Goal[], isApplied: boolean): Promise<void> {
  const before = (await old.survey(file))?.byId;
  for (const goal of goals) {
    const was = before?.get(goal.id);
    if (goal.declaration.skipped || (was?.context === goal.context && !was.declaration.skipped)) continue;
    if ((await draft.read(goalPath(goal.id))) === undefined) {
      createGoal(draft, {
        id: goal.id,
        src: sourcePath(file),
        lean: sourcePath(file),
        created: new Date().toISOString(),
      });
    }
    if (!was) await inherit(draft, goal);
    await review(draft, goal, isApplied && was?.body === goal.body ? was.context : undefined);
  }
}

/** Writes the new snapshot, and marks the results that it puts in doubt. The records of goals that are gone stay. */
export async function merge(draft: Draft, old: Snapshot, update: Update): Promise<void> {
  const { manifest, standings, texts, surveys, ledger } = update;
  const files = { ...manifest.files };
  for (const [file, survey] of surveys) {
    const { key, depth } = standings.get(file)!;
    await mergeGoals(draft, old, file, survey.goals, ledger[file]?.applied === key);
    files[file] = {
      ...files[file]!,
      surveyed: { key, module: survey.module, goals: survey.goals.map(({ id }) => id), gap: survey.gap },
    };
    writeJson(draft, surveyPath(file), survey);
    writeFileFact(draft, file, depth, survey);
  }
  for (const file of Object.keys(old.manifest.files)) {
    if (!texts.has(file)) draft.remove(sourcePath(file));
    if (!files[file]) for (const path of [surveyPath(file), filePath(file)]) draft.remove(path);
  }
  for (const [file, text] of texts) {
    if (old.manifest.files[file]?.hash !== files[file]!.hash) draft.write(sourcePath(file), text);
  }
  writeManifest(draft, { ...manifest, files });
}
