import * as z from 'zod';
import type { Finding } from '../core/cycle/result.js';
import type { Workpiece } from '../core/goal/workpiece.js';
import type { Draft, Tree } from '../git/tree.js';
import { draftStore, keepDemotions, nextSplit, pastRuns, regate, type PastRun } from '../layout/adopt.js';
import { goalPath, readGoal } from '../records/index.js';
import { parseJson } from '../records/json.js';
import { statusOf } from './context.js';
import { queueLayout, type Queue } from './index.js';
import { proofPaths, refutationPath } from './paths.js';
import { SNAPSHOT, unapplied } from './state.js';
import { proofIn, refutationIn } from './text/readBack.js';
import { keepWaiting, withWaitingResults } from './waiting.js';

type FindingFor = (piece: Workpiece) => Finding | undefined;

/** What a run left in `old`. A refutation is recorded as a failed run. */
async function findingOf(old: Tree, draft: Tree, { goal, outcome }: PastRun): Promise<FindingFor | undefined> {
  if (outcome === 'decomposed') {
    const finding = await nextSplit(old, draft, goal);
    return () => finding;
  }
  if (outcome === 'proved') {
    const { usual, spare } = proofPaths(goal);
    const module = (await old.read(spare)) ?? (await old.read(usual)) ?? '';
    return (piece) => {
      const proof = proofIn(module, piece);
      return proof && { kind: 'proved', proof, restsOn: [] };
    };
  }
  const module = await old.read(refutationPath(goal, 'lean'));
  const note = parseJson(z.object({ values: z.string() }), await old.read(refutationPath(goal, 'json')));
  if (module === undefined || !note || (await readGoal(draft, goal))?.status === 'flagged') return undefined;
  return (piece) => {
    const proof = refutationIn(module, piece);
    return proof && { kind: 'refuted', refutation: { proof, values: note.values } };
  };
}

/**
 * Fills an empty draft with the working tree, and the unapplied results of a tree that is not trusted. Each passes the
 * gate and lands anew, in the order in which it was found, so no Lean file of that tree is kept as it stands.
 */
export async function adoptQueue(
  queue: Omit<Queue, 'store'> & { report(line: string): void },
  tree: Tree,
  draft: Draft,
): Promise<void> {
  const old = await withWaitingResults(tree);
  const layout = queueLayout({ ...queue, store: draftStore(draft) });
  await layout.sync();
  const pending = await unapplied(old);
  const unedited: string[] = [];
  for (const goal of pending.flatMap((path) => /^goals\/([^/]+)\.aisp$/.exec(path)?.[1] ?? [])) {
    if ((await draft.read(goalPath(goal))) === (await old.read(`${SNAPSHOT}/${goalPath(goal)}`))) unedited.push(goal);
  }
  const runs = await pastRuns(old, pending);
  const last = new Map(runs.map((past) => [past.goal, past]));
  const waiting = new Set<string>();
  for (const past of runs) {
    const { path, goal, outcome } = past;
    if ((await draft.read(path)) !== undefined) continue;
    if (!(await readGoal(draft, goal))) {
      waiting.add(goal);
      continue;
    }
    const findingFor = outcome !== 'failed' || last.get(goal) === past ? await findingOf(old, draft, past) : undefined;
    const result = findingFor && (await regate({ layout, gate: queue.gate }, past, findingFor));
    if (result && (await statusOf(draft, result)) !== 'current') continue;
    if (result) await layout.land(draft, result, {});
    else if (findingFor) waiting.add(goal);
    else draft.write(path, (await old.read(path))!);
  }
  for (const goal of unedited) await keepDemotions(old, draft, goal);
  if (waiting.size === 0) return;
  await keepWaiting(old, draft, pending, [...waiting]);
  const named = [...waiting].slice(0, 10).join(', ') + (waiting.size > 10 ? ` and ${waiting.size - 10} more` : '');
  queue.report(
    `Results for ${named} did not pass the gate again. They wait for a change to their goal or the dependencies.`,
  );
}
