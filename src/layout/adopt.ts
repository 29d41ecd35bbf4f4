import type { Finding, Result, Run } from '../core/cycle/result.js';
import { decided } from '../core/goal/proof.js';
import type { Workpiece } from '../core/goal/workpiece.js';
import type { Draft, Tree } from '../git/tree.js';
import type { Gate } from '../lean/gate.js';
import { parseRecord } from '../records/aisp.js';
import { editGoal } from '../records/goals.js';
import { readGoal, readRecordFact, readSplits, reopen } from '../records/index.js';
import { UnworkableGoal, type Layout, type Store } from './layout.js';
import { recheck } from './recheck.js';

/** A cycle, as its run record tells it. */
export interface PastRun {
  path: string;
  goal: string;
  outcome: 'proved' | 'decomposed' | 'failed';
  run: Run;
}

/** The valid run records among these paths, oldest first. */
export async function pastRuns(tree: Tree, paths: string[]): Promise<PastRun[]> {
  const runs: PastRun[] = [];
  for (const path of paths) {
    const text = (await tree.read(path)) ?? '';
    const fact = readRecordFact(path, text);
    if (fact?.kind !== 'run') continue;
    const { goal, outcome, provider, ended, lessons, lesson } = fact;
    const { id = '', agent = '', model, effort, attempts, solve_s } = Object.fromEntries(parseRecord(text).fields);
    const counts = { attempts: Number(attempts) || 1, solveSeconds: Number(solve_s) || 0 };
    runs.push({ path, goal, outcome, run: { id, agent, provider, model, effort, ended, lessons, lesson, ...counts } });
  }
  return runs.sort((a, b) => a.run.id.localeCompare(b.run.id, 'en'));
}

/** The first of a goal's splits in `old` that the draft lacks. */
export async function nextSplit(old: Tree, draft: Tree, goal: string): Promise<Finding | undefined> {
  const split = (await readSplits(old, goal))[(await readSplits(draft, goal)).length]?.split;
  return split && { kind: 'decomposed', split };
}

/** Lets a layout work on a draft, so that all that it writes becomes one commit. */
export function draftStore(draft: Draft): Store {
  return { head: async () => draft, write: (_, change) => change(draft) };
}

/** Puts a finding through the gate, on the goal as it is now. Gives the result to land, if it passes. */
export async function recheckPast(
  { layout, gate }: { layout: Layout; gate: Gate },
  { goal, run }: PastRun,
  findingFor: (piece: Workpiece) => Finding | undefined | Promise<Finding | undefined>,
): Promise<Result | undefined> {
  const opened = await layout.open(goal).catch((error: unknown) => {
    if (!(error instanceof UnworkableGoal)) throw error;
  });
  const finding = opened && (await findingFor(opened.piece));
  if (!opened || !finding || finding.kind === 'failed') return undefined;
  const verdict = await recheck(gate, finding, async () => opened);
  if (verdict.kind === 'unchecked') decided(verdict);
  if (verdict.kind !== 'holds') return undefined;
  return { goal, run, context: opened.context, extra: opened.extra, finding: verdict.answer };
}

/** Gives a goal the demotions that it had in `old`, and reopens it if its split was over. */
export async function keepDemotions(old: Tree, draft: Draft, goal: string): Promise<void> {
  const was = await readGoal(old, goal);
  if (!was) return;
  const demoted = was.affinity - Number(was.status === 'proved');
  await editGoal(draft, goal, ({ status }) => ({ aff: demoted + Number(status === 'proved') }));
  if (was.status !== 'blocked') await reopen(draft, goal);
}
