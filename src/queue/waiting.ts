import * as z from 'zod';
import { GoalId } from '../core/cycle/result.js';
import { draftOver } from '../git/draft.js';
import type { Draft, Tree } from '../git/tree.js';
import { rootOf, sha256 } from '../records/index.js';
import { parseJson, renderJson } from '../records/json.js';
import { readText } from './merge/disk.js';
import { STASH } from './merge/stash.js';
import { leanPath } from './paths.js';
import { SNAPSHOT } from './state.js';

const WAITING = '.snapshot/waiting.json';

/** Results that did not pass when they were last checked again. They count for nothing, and are tried at the next check. */
const Waiting = z.object({
  /** The hash that each one's goal file had then. */
  goals: z.record(GoalId, z.string()).default({}),
  /** As in a stash. */
  files: z.array(z.object({ path: z.string(), ours: z.string() })),
});

const RESULT_FILE = /^(?:library|decompositions|proof-runs|refutations)(?:\/\w[\w.-]*)+$/;

export const hasWaitingResults = async (tree: Tree): Promise<boolean> => (await tree.read(WAITING)) !== undefined;

/** A tree with its waiting and stashed results in their places, where those are free. */
export async function withWaitingResults(tree: Tree): Promise<Tree> {
  const all = draftOver(tree, undefined);
  for (const holder of [WAITING, ...(await tree.list(STASH))]) {
    for (const { path, ours } of parseJson(Waiting, await tree.read(holder))?.files ?? []) {
      if (RESULT_FILE.test(path) && (await all.read(path)) === undefined) all.write(path, ours);
    }
  }
  return all;
}

/** Keeps those of these files of `old` that the draft lacks. They belong to these goals. */
export async function keepWaiting(old: Tree, draft: Draft, paths: string[], goals: string[]): Promise<void> {
  const waiting: z.infer<typeof Waiting> = { goals: {}, files: [] };
  for (const path of paths.filter((one) => RESULT_FILE.test(one))) {
    if ((await draft.read(path)) === undefined) waiting.files.push({ path, ours: (await old.read(path))! });
  }
  for (const goal of goals.map(rootOf)) {
    waiting.goals[goal] = sha256((await draft.read(`${SNAPSHOT}/${leanPath(goal)}`)) ?? '');
  }
  draft.write(WAITING, renderJson(waiting));
}

/** Whether the goal of a waiting result has been edited, or has come back, in the working tree. */
export async function hasWaitingGoalChanged(root: string, tree: Tree): Promise<boolean> {
  const goals = Object.entries(parseJson(Waiting, await tree.read(WAITING))?.goals ?? {});
  return goals.some(([goal, hash]) => sha256(readText(root, leanPath(goal)) ?? '') !== hash);
}
