import type { Result } from '../core/cycle/result.js';
import type { Draft, Tree } from '../git/tree.js';
import { inlineBlock, NONE, parseRecord, renderRecord } from './aisp.js';
import { editGoal, readGoal } from './goals.js';
import { provenance } from './runs.js';
import { isSha } from './values.js';

const mainPath = (sha: string): string => `library/index/${sha}.aisp`;

/** An index record names one goal, so each further goal with the same `sha` has a duplicate in a folder beside it. */
const duplicatesFolder = (sha: string): string => `library/index/${sha}`;
export const duplicatePath = (sha: string, goal: string): string => `${duplicatesFolder(sha)}/${goal}.aisp`;

/** The index record in the library that names this goal. */
export async function findIndex(
  tree: Tree,
  goal: string,
  sha: string,
): Promise<{ path: string; name: string | undefined } | undefined> {
  for (const path of isSha(sha) ? [mainPath(sha), duplicatePath(sha, goal)] : []) {
    const { fields } = parseRecord((await tree.read(path)) ?? '');
    if (fields.get('goal') === goal) return { path, name: fields.get('name') };
  }
  return undefined;
}

/** Writes the index record, and gives the goal its status, its `sha` and one more affinity. Repeating it does nothing. */
export async function markProved(
  draft: Draft,
  { goal, run }: Pick<Result, 'goal' | 'run'>,
  { sha, name }: { sha: string; name: string },
): Promise<void> {
  const record = await readGoal(draft, goal);
  if (!record) return;
  await editGoal(draft, goal, ({ status, affinity }) => ({
    status: 'proved',
    sha,
    aff: status === 'proved' ? undefined : affinity + 1,
  }));
  if (await findIndex(draft, goal, sha)) return;
  draft.write(
    (await draft.read(mainPath(sha))) === undefined ? mainPath(sha) : duplicatePath(sha, goal),
    renderRecord('index', sha.slice(0, 12), run.ended, [
      inlineBlock('Ω:Lemma', { sha, goal, name: name.replace(/[{};\r\n]/g, '_') }),
      inlineBlock('Σ:Source', { src: record.lean }),
      inlineBlock('Γ:Tags', { tags: '⟨⟩' }),
      inlineBlock('Λ:Meta', { use: 0, aff: 0 }),
      inlineBlock('Π:Provenance', provenance(run)),
    ]),
  );
}

/** Once a `sha` has lost its main index record, another goal that shares it takes that place. */
export async function promoteDuplicate(draft: Draft, sha: string): Promise<void> {
  const [duplicate] = await draft.list(duplicatesFolder(sha));
  if (duplicate === undefined || (await draft.read(mainPath(sha))) !== undefined) return;
  draft.write(mainPath(sha), (await draft.read(duplicate))!);
  draft.remove(duplicate);
}

/** Undoes `markProved`. Run records stay, as they always do. */
export async function unprove(draft: Draft, goal: string): Promise<void> {
  const record = await readGoal(draft, goal);
  if (record?.status !== 'proved') return;
  const index = await findIndex(draft, goal, record.sha);
  if (index) {
    draft.remove(index.path);
    await promoteDuplicate(draft, record.sha);
  }
  await editGoal(draft, goal, ({ affinity }) => ({ status: 'open', sha: NONE, aff: affinity - 1 }));
}
