import { Split, type Lemma } from '../core/goal/proof.js';
import type { Result } from '../core/cycle/result.js';
import type { Draft, Tree } from '../git/tree.js';
import { inlineBlock, renderRecord, multilineBlock } from './aisp.js';
import { readRecordFact } from './facts.js';
import { createGoal, editGoal, readGoal, type NewGoal } from './goals.js';
import { parseJson, renderJson } from './json.js';
import { provenance } from './runs.js';

export interface RecordedSplit {
  /** Of its decomposition record. */
  path: string;
  /** The sub-goals' ids, in the order of `split.lemmas`. */
  subs: string[];
  /** Absent when an outside agent made it. */
  split: Split | undefined;
}

/** What a layout says of a new sub-goal. */
export type SubGoal = { sha: string } & Pick<NewGoal, 'lean' | 'deps'>;

const splitPath = (record: string): string => record.replace(/\.aisp$/, '.json');

/** The highest `n` among those of the ids that are `<parent>-s<n>`. */
function lastNumber(parent: string, ids: string[]): number {
  const pattern = new RegExp(`^${parent}-s(\\d{1,9})$`);
  return ids.reduce((last, id) => Math.max(last, Number(pattern.exec(id)?.[1] ?? 0)), 0);
}

/** A goal's splits, oldest first. */
export async function readSplits(tree: Tree, goal: string): Promise<RecordedSplit[]> {
  const splits: RecordedSplit[] = [];
  for (const path of await tree.list('decompositions', `${goal}.`)) {
    const fact = readRecordFact(path, (await tree.read(path))!);
    if (fact?.kind !== 'decomposition') continue;
    splits.push({ path, subs: fact.subs, split: parseJson(Split, await tree.read(splitPath(path))) });
  }
  return splits.sort((a, b) => lastNumber(goal, a.subs) - lastNumber(goal, b.subs));
}

/** The `n` of the next sub-goal `<goal>-s<n>`. */
export async function nextSubNumber(tree: Tree, goal: string): Promise<number> {
  const files = (await tree.list('goals', `${goal}-s`)).map((path) => path.replace(/^goals\/|\.\w+$/g, ''));
  const named = (await readSplits(tree, goal)).flatMap((split) => split.subs);
  return lastNumber(goal, [...files, ...named]) + 1;
}

/** A second split of one goal by one agent needs another file name, so the agent's name gets a number. */
async function unusedAgentName(tree: Tree, goal: string, agent: string): Promise<string> {
  const taken = (await tree.list('decompositions', `${goal}.`)).filter((path) => path.endsWith('.aisp'));
  if (taken.length === 0) return agent;
  let suffix = taken.length + 1;
  while (taken.includes(`decompositions/${goal}.${agent}-${suffix}.aisp`)) suffix++;
  return `${agent}-${suffix}`;
}

const label = (index: number): string =>
  `sub${String(index + 1).replace(/\d/g, (digit) => '₀₁₂₃₄₅₆₇₈₉'[Number(digit)]!)}`;

/**
 * Writes the sub-goals' records, the decomposition record and the split itself, and blocks the parent. `describe` is
 * called once for each sub-goal. Gives their ids, or none when the parent is gone.
 */
export async function decompose(
  draft: Draft,
  { goal, run }: Pick<Result, 'goal' | 'run'>,
  split: Split,
  describe: (id: string, lemma: Lemma) => SubGoal,
): Promise<string[]> {
  const parent = await readGoal(draft, goal);
  if (!parent) return [];
  const first = await nextSubNumber(draft, goal);
  const agent = await unusedAgentName(draft, goal, provenance(run).agent);
  const path = `decompositions/${goal}.${agent}.aisp`;
  const subs = split.lemmas.map((lemma, index) => {
    const id = `${goal}-s${first + index}`;
    const { sha, ...placed } = describe(id, lemma);
    createGoal(draft, { ...placed, id, src: path, created: run.ended, depth: parent.depth + 1 });
    return { id, sha, label: label(index) };
  });
  draft.write(
    path,
    renderRecord('decomposition', `${goal}.${agent}`, run.ended, [
      inlineBlock('Ω:Decomp', { parent: goal, agent }),
      multilineBlock('Σ:Subs', Object.fromEntries(subs.map((sub) => [sub.label, `⟨id≜${sub.id},sha≜${sub.sha}⟩`]))),
      multilineBlock('Γ:Edges', subs.map((sub) => `Post(${sub.label})⊆Pre(parent)`).join('; ')),
      '⟦Λ:Requeue⟧{∀s∈subs:goal(s)≫status≔open}',
    ]),
  );
  draft.write(splitPath(path), renderJson(split));
  await editGoal(draft, goal, () => ({ status: 'blocked' }));
  return subs.map((sub) => sub.id);
}
