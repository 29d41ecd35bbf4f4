import * as z from 'zod';
import type { Finding } from '../core/cycle/result.js';
import { InfrastructureError } from '../core/errors.js';
import type { Workpiece } from '../core/goal/workpiece.js';
import { codeOf } from '../core/leanText/lexer.js';
import type { Tree } from '../git/tree.js';
import type { Workspace } from '../lake/workspace.js';
import { nextSplit, pastRuns, recheckPast, type PastRun } from '../layout/adopt.js';
import type { Layout, Store } from '../layout/layout.js';
import type { Gate } from '../lean/gate.js';
import { readGoal } from '../records/index.js';
import { parseJson, readJson, writeJson } from '../records/json.js';
import { digest } from '../tools/files.js';
import { importsHash, statusOf } from './context.js';
import { withStashed } from './merge/stash.js';
import { leanPath, proofPaths, refutationPath } from './paths.js';
import { premisesOf } from './premises.js';
import { proofIn, refutationIn } from './text/readBack.js';

/** For each stashed run record, the context in which the gate last judged its result. */
const RECHECKED = '.snapshot/rechecked.json';

export interface Queue {
  root: string;
  store: Store;
  workspace: Workspace;
  gate: Gate;
}

/** Reads a run's finding back from the files that it left in `old`. A refutation is recorded as a failed run. */
async function findingOf(
  old: Tree,
  head: Tree,
  { goal, outcome }: PastRun,
  piece: Workpiece,
): Promise<Finding | undefined> {
  if (outcome === 'decomposed') return nextSplit(old, head, goal);
  if (outcome === 'proved') {
    const { usual, spare } = proofPaths(goal);
    const proof = proofIn((await old.read(spare)) ?? (await old.read(usual)) ?? '', piece);
    return proof && { kind: 'proved', proof, restsOn: [] };
  }
  const proof = refutationIn((await old.read(refutationPath(goal, 'lean'))) ?? '', piece);
  const note = parseJson(z.object({ values: z.string() }), await old.read(refutationPath(goal, 'json')));
  return proof && note && { kind: 'refuted', refutation: { proof, values: note.values } };
}

/** The runs that left a proof, a split or a refutation. */
export async function withAnswers(old: Tree, runs: PastRun[]): Promise<PastRun[]> {
  const refutations = new Set(await old.list('refutations'));
  const last = new Map(runs.map((past) => [past.goal, past]));
  const refutes = (past: PastRun): boolean =>
    last.get(past.goal) === past && refutations.has(refutationPath(past.goal, 'lean'));
  return runs.filter((past) => past.outcome !== 'failed' || refutes(past));
}

/** Puts a run's answer through the gate, on its goal as it is now, and lands it anew. False when it does not pass. */
export async function landAgain({ store, gate }: Queue, layout: Layout, old: Tree, past: PastRun): Promise<boolean> {
  const head = await store.head();
  const result = await recheckPast({ layout, gate }, past, (piece) => findingOf(old, head, past, piece));
  if (!result || (result.finding.kind === 'proved' && result.finding.restsOn.length > 0)) return false;
  await store.write(`${result.finding.kind}: ${result.goal}`, async (draft) => {
    if ((await statusOf(draft, result)) === 'current') await layout.land(draft, result, {});
  });
  return true;
}

/** Changes with anything that could change the gate's verdict on an answer to this goal. It needs no Lean. */
async function contextOf(tree: Tree, goal: string, configuration: string): Promise<string> {
  const [record, text = ''] = await Promise.all([readGoal(tree, goal), tree.read(leanPath(goal))]);
  return digest([
    configuration,
    codeOf(text),
    await importsHash(tree, text),
    record && (await premisesOf(tree, record)),
  ]);
}

/**
 * Rechecks each stashed answer once in each context of its goal, in the order in which they were found. `unfinished`
 * gains those that Lean could not finish, which only the next command tries again.
 */
export async function recheckStashed(queue: Queue, layout: Layout, unfinished: Set<string>): Promise<void> {
  const { store, workspace } = queue;
  const old = await withStashed(await store.head());
  if (old.edits.size === 0) return;
  const configuration = await workspace.configurationStamp();
  const before = (await readJson<Record<string, string>>(old, RECHECKED)) ?? {};
  const checked: typeof before = {};
  for (const past of await withAnswers(old, await pastRuns(old, [...old.edits.keys()]))) {
    const context = await contextOf(await store.head(), past.goal, configuration);
    if (unfinished.has(past.path + context)) continue;
    try {
      if (before[past.path] !== context) await landAgain(queue, layout, old, past);
      checked[past.path] = context;
    } catch (error) {
      if (!(error instanceof InfrastructureError) || error.fatal) throw error;
      unfinished.add(past.path + context);
    }
  }
  if (digest(checked) !== digest(before))
    await store.write('Recheck stashed results', async (draft) => writeJson(draft, RECHECKED, checked));
}
