import { join } from 'node:path';
import { keeperFor } from '../activities/keepFindings.js';
import { provedDeclarations } from '../board/goals/overview.js';
import { readGoalRow } from '../board/goals/selection.js';
import { recordEvent } from '../board/history/events.js';
import { cheapRung, TACTICS } from '../core/cycle/ladder.js';
import { InfrastructureError } from '../core/errors.js';
import { UnworkableGoal, type OpenedGoal } from '../layout/layout.js';
import { inGate } from '../lean/checker/inGate.js';
import { openChecker } from '../lean/checker/index.js';
import type { Project } from '../project/project.js';
import { NO_NOTES, type Prover } from '../provers/prover.js';
import { tacticsProver } from '../provers/tactics/index.js';
import type { Context } from './context.js';

const hasHoleLeft = (opened: OpenedGoal | undefined): boolean =>
  opened?.piece.target.holes.some(({ skipped }) => !skipped) ?? false;

/** Keeps what the gate accepts, and says whether the goal needs no cycle. A failure is not held against the goal. */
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
  const began = Date.now();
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
    keep,
    signal,
  });
  if (outcome.kind !== 'proved') return !hasHoleLeft(await layout.open(goal));
  const { proof, verdict, remarks } = outcome;
  const by = { agent: settings.agent, provider: TACTICS };
  await layout.keep!(goal, opened, { by, proof: { proof, restsOn: verdict.restsOn }, remarks });
  const landed = (await readGoalRow(board, goal))?.outcome;
  if (landed !== 'proved' && landed !== 'conditional') return false;
  const seconds = (Date.now() - began) / 1000;
  await recordEvent(board, 'result:landed', goal, { outcome: landed, prover: TACTICS, seconds });
  return landed === 'proved';
}

/**
 * Gives these goals their cheap attempts in turn, in the gate's compiler and with no claim. It stops at the first that
 * needs a cycle, and says whether none does. After a fault, that cycle tries again and reports it if it recurs.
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
