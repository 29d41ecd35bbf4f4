import * as z from 'zod';
import { replaceResult } from '../board/tasks/results.js';
import { endTurn, takeTurn, turnLeft } from '../board/database/locks.js';
import { InfrastructureError, messageOf } from '../core/errors.js';
import type { Verdict } from '../core/goal/proof.js';
import type { Finding, Result } from '../core/cycle/result.js';
import type { Workpiece } from '../core/goal/workpiece.js';
import type { Gate } from '../lean/gate.js';
import { Unlandable, type Target } from '../layout/landing.js';
import type { Tree } from '../git/tree.js';
import { stillHolds } from '../queue/land.js';
import { leanPath } from '../queue/paths.js';
import { Plan } from '../queue/plan.js';
import { findIndex, hasLanded, readGoal, statementSha } from '../records/index.js';
import { setupStamp } from './setup.js';

const Checked = Plan.extend({ setup: z.string() });

/** A check that ran out of time or memory is not made again sooner, since every landing would wait for it. */
const REST_MS = 5 * 60_000;

/**
 * - `settled`: it has landed, or its goal is gone, proved or refuted. Whoever was first stands.
 * - `current`: all that it was checked against is as it was.
 * - `overtaken`: it is a split, and another agent has split the goal.
 * - `outdated`: the goal, something that it imports or the toolchain has changed.
 */
export type Standing = 'settled' | 'current' | 'overtaken' | 'outdated';

/** Runs no Lean. */
export async function standingOf(tree: Tree, result: Result): Promise<Standing> {
  const record = await readGoal(tree, result.goal);
  if (!record || record.status === 'archived' || (await hasLanded(tree, result))) return 'settled';
  if (await findIndex(tree, result.goal, statementSha((await tree.read(leanPath(result.goal))) ?? '')))
    return 'settled';
  if (record.status === 'flagged' && result.finding.kind !== 'proved') return 'settled';
  if (result.finding.kind === 'decomposed' && record.status === 'blocked') return 'overtaken';
  const plan = Checked.parse(result.extra);
  return plan.setup === (await setupStamp(tree)) && (await stillHolds(tree, result.goal, plan))
    ? 'current'
    : 'outdated';
}

export type Recheck = { kind: 'sound'; result: Result } | { kind: 'unsound'; reason: string };

function judge(gate: Gate, piece: Workpiece, finding: Exclude<Finding, { kind: 'failed' }>): Promise<Verdict> {
  if (finding.kind === 'proved') return gate.proof(piece, finding.proof);
  return finding.kind === 'refuted' ? gate.refutation(piece, finding.refutation) : gate.split(piece, finding.split);
}

async function throughGate({ board, store, layout, gate }: Target, saved: Result): Promise<Recheck> {
  const { goal, finding, run } = saved;
  if (finding.kind === 'failed') return { kind: 'unsound', reason: 'The goal has changed since it was tried.' };
  const rest = `recheck ${run.id}`;
  if ((await turnLeft(board, rest)) > 0) throw new InfrastructureError('Its last check did not finish.');
  const opened = (await (await store.head()).read(leanPath(goal))) && (await layout.open(goal));
  if (!opened) return { kind: 'unsound', reason: 'The goal is no longer in the queue.' };
  const verdict = await judge(gate, opened.piece, finding);
  if (verdict.kind === 'unchecked') {
    if (verdict.cause !== 'crash') await takeTurn(board, rest, rest, REST_MS);
    throw new InfrastructureError(verdict.reason);
  }
  await endTurn(board, rest, rest);
  if (verdict.kind === 'rejected') return { kind: 'unsound', reason: verdict.reason };
  if (finding.kind === 'proved' && verdict.restsOn.length > 0) {
    return { kind: 'unsound', reason: 'It now rests on a goal that is open.' };
  }
  const result = { ...saved, context: opened.context, extra: opened.extra };
  await replaceResult(board, result);
  return { kind: 'sound', result };
}

/**
 * Gives a result as it may land on the branch as that is now, which takes the gate only if it is outdated. Throws when
 * the gate cannot judge it, as while the branch itself does not compile: that is no verdict, so the result is kept.
 */
export async function recheck(target: Target, result: Result): Promise<Recheck> {
  const standing = await standingOf(await target.store.head(), result);
  if (standing === 'overtaken') return { kind: 'unsound', reason: 'Another agent has split the goal.' };
  if (standing !== 'outdated') return { kind: 'sound', result };
  return throughGate(target, result).catch((error: unknown) => {
    const what = `The result for ${result.goal} is kept, but cannot be checked on the branch as it is now.`;
    throw new Unlandable(`${what} ${messageOf(error)}`);
  });
}
