import { join } from 'node:path';
import { keeperFor } from '../activities/keepFindings.js';
import { provedDeclarations } from '../board/goals/overview.js';
import { readGoalRow } from '../board/goals/selection.js';
import { recordEvent } from '../board/history/events.js';
import { cheapRung, TACTICS } from '../core/cycle/ladder.js';
import { InfrastructureError } from '../core/errors.js';
import type { HoleResult } from '../core/goal/holeResult.js';
import { UnworkableGoal, type OpenedGoal } from '../layout/layout.js';
import { inGate } from '../lean/checker/inGate.js';
import { openChecker } from '../lean/checker/index.js';
import type { Project } from '../project/project.js';
import { NO_NOTES, type Prover } from '../provers/prover.js';
import { tacticsProver } from '../provers/tactics/index.js';
import type { Context } from './context.js';

const hasHoleLeft = (opened: OpenedGoal | undefined): boolean =>
  opened?.piece.target.holes.some(({ skipped }) => !skipped) ?? false;

/** A ladder has the time to look for a proof that rests on no open goal, so one that does is left to it. */
const isFinal = (result: HoleResult): boolean => result.kind === 'proved' && result.restsOn.length === 0;

/** Keeps what the gate accepts, and says whether the goal needs no cycle. A failure leaves no trace. */
async function attempt(
  { settings }: Context,
  project: Project,
  tactics: Prover,
  goal: string,
  signal: AbortSignal,
): Promise<boolean> {
  const { board, layout } = project;
  const opened = await layout.open(goal);
  if (!opened || !hasHoleLeft(opened) || opened.piece.target.stubs) return false;
  // The search's own text holds no secret.
  const { keep } = keeperFor({ project, settings, redact: (text) => text }, goal, opened, tactics);
  const { effort, upTo, cheap } = cheapRung(settings.budget)!;
  const outcome = await tactics.attempt({
    goal,
    session: '',
    key: `${goal}:${opened.context}`,
    piece: { ...opened.piece, provedNames: () => provedDeclarations(board, opened.sees ?? []) },
    effort,
    budget: upTo,
    cheap,
    isAlone: true,
    withoutIndex: 'throughout',
    lessons: [],
    previous: undefined,
    barred: await layout.revokedProofs(goal),
    notes: NO_NOTES,
    worktree: join(project.stateDir, 'work', goal),
    keep: (results) => keep!(results.filter(isFinal)),
    signal,
  });
  if (outcome.kind !== 'proved') return !hasHoleLeft(await layout.open(goal));
  const { proof, verdict, remarks } = outcome;
  if (verdict.restsOn.length > 0) return false;
  const by = { agent: settings.agent, provider: TACTICS };
  await layout.keep!(goal, opened, { by, proof: { proof, restsOn: [] }, remarks });
  if ((await readGoalRow(board, goal))?.outcome !== 'proved') return false;
  await recordEvent(board, 'result:landed', goal, { outcome: 'proved', prover: TACTICS, seconds: 0 });
  return true;
}

/**
 * Gives these goals their cheap attempts in turn, in the gate's compiler and with no claim. It stops at the first that
 * needs a cycle, and says whether none does. A fault recurs in that cycle, which reports it.
 */
export async function proveCheaply(
  context: Context,
  project: Project,
  goals: string[],
  signal: AbortSignal,
): Promise<boolean> {
  const { tools, jobs, report } = context;
  const { gate } = project;
  const checker = openChecker({ tools, jobs, report });
  const tactics = tacticsProver({ checker: inGate(checker, gate), gate, report });
  try {
    for (const goal of goals) if (!(await attempt(context, project, tactics, goal, signal))) return false;
    return true;
  } catch (error) {
    if (signal.aborted || error instanceof InfrastructureError || error instanceof UnworkableGoal) return false;
    throw error;
  } finally {
    await checker.close();
  }
}
