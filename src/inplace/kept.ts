import type { Proof, Refutation, Split } from '../core/goal/proof.js';
import type { Run } from '../core/cycle/result.js';
import type { Draft, Tree } from '../git/tree.js';
import type { Answer } from '../layout/recheck.js';
import { parentOf } from './goals.js';
import { readJson, writeJson } from './json.js';

/** The gate's last verdict on a result. One that does not hold is kept, and tried again when the context changes. */
export interface Checked {
  context: string;
  holds: boolean;
}

/** An open declaration that a proof uses. One that is no goal of the project's, such as a dependency's, has no id. */
export interface Rest {
  name: string;
  goal?: string;
}

export interface KeptProof extends Checked {
  proof: Proof;
  restsOn: Rest[];
  /** Of the declaration, for its index record. */
  name: string;
  run: Run;
}

export interface KeptSplit extends Checked {
  split: Split;
  subs: string[];
}

/** A finding that was checked against text which has changed since. */
export interface Late {
  finding: Answer;
  run: Run;
}

/** A proof that broke `file`. It is barred until that file or one of its imports changes. */
export interface Revoked {
  proof: Proof;
  file: string;
  key: string;
}

/** All that the swarm has found for one goal. */
export interface Kept {
  proof?: KeptProof | undefined;
  /** Follows from its results and from the standing of what its proof rests on. With none, the goal is open. */
  standing?: 'proved' | 'conditional' | 'refuted' | undefined;
  refutation?: Checked & { refutation: Refutation };
  /** Oldest first. Only the last is ever assembled, so only its verdict is kept up to date. */
  splits: KeptSplit[];
  /** Of its statement, which its sub-lemmas may not restate. */
  fingerprint?: string | undefined;
  late: Late[];
  revoked: Revoked[];
  /** Goals whose proofs rest on this one, or once did. */
  dependents: string[];
}

const keptPath = (goal: string): string => `results/${goal}.json`;

export async function readKept(tree: Tree, goal: string): Promise<Kept> {
  return (await readJson<Kept>(tree, keptPath(goal))) ?? { splits: [], late: [], revoked: [], dependents: [] };
}

export async function changeKept(draft: Draft, goal: string, change: (kept: Kept) => unknown): Promise<Kept> {
  const kept = await readKept(draft, goal);
  change(kept);
  writeJson(draft, keptPath(goal), kept);
  return kept;
}

export function hasProof({ standing }: Kept): boolean {
  return standing === 'proved' || standing === 'conditional';
}

export function checkedResults(kept: Kept): Checked[] {
  return [kept.proof, kept.refutation, kept.splits.at(-1)].filter((result) => result !== undefined);
}

export function isInDoubt(kept: Kept, context: string): boolean {
  return kept.late.length > 0 || checkedResults(kept).some((result) => result.context !== context);
}

/** A goal and all that were split from it, each after its own sub-goals. */
export async function family(tree: Tree, goal: string): Promise<{ goal: string; kept: Kept }[]> {
  const kept = await readKept(tree, goal);
  const below = await Promise.all(kept.splits.flatMap(({ subs }) => subs.map((sub) => family(tree, sub))));
  return [...below.flat(), { goal, kept }];
}

/** The split that made this sub-goal. */
export async function splitOf(tree: Tree, sub: string): Promise<KeptSplit | undefined> {
  const parent = parentOf(sub);
  return parent === undefined
    ? undefined
    : (await readKept(tree, parent)).splits.find(({ subs }) => subs.includes(sub));
}

/** Marks a user's goal whose results, or whose sub-goals' results, must pass the gate again. */
export const RECHECK = 'recheck';

/** Names the goal that a declaration last became, by its `likeness`. */
export const likenessPath = (likeness: string): string => `likenesses/${likeness}`;
