import { readProverMemory, failedAttempts, writeProverMemory, type AttemptRecord } from '../board/tasks/attempts.js';
import { provedDeclarations } from '../board/goals/overview.js';
import { lessonsOf } from '../board/goals/runs.js';
import type { Board } from '../board/schema.js';
import { currentSession } from '../board/tasks/session.js';
import { MIN_BUDGET, TACTICS, type Rung } from '../core/cycle/ladder.js';
import type { OpenedGoal } from '../layout/layout.js';
import { sha256 } from '../records/values.js';
import type { Assignment, Notes, Failure } from '../provers/prover.js';
import { hasTacticsAlone, limitOf } from './budget.js';
import { keeperFor, type Keeper } from './keepFindings.js';
import { progressOfStep } from './heartbeat.js';
import { MissingProver, type ActiveClaim } from './withClaim.js';
import { worktreeOf } from './release.js';

export interface PreparedStep extends Omit<Keeper, 'keep'> {
  assignment: Assignment;
  /** The record of this step, once it has used this much tactic time. */
  spent(seconds: number): AttemptRecord;
}

/** A try at other holes than those that are left now cannot be repaired. */
function withFittingTry(failure: Failure | undefined, holes: number): Failure | undefined {
  if (!failure?.candidate || failure.candidate.proof.fills.length === holes) return failure;
  return { ...failure, candidate: undefined };
}

function notesOf(board: Board, goal: string, scope: string): Notes {
  return {
    get: (key) => readProverMemory(board, goal, scope, key),
    set: (key, value) => writeProverMemory(board, goal, scope, key, value),
  };
}

/** What a prover is given for one step. Nothing when that step has already been taken, under this run id and on this text. */
export async function prepareStep(
  claim: ActiveClaim,
  opened: OpenedGoal,
  name: string,
  rung: Rung,
): Promise<PreparedStep | undefined> {
  const { services, ticket, runId, signal } = claim;
  const { project, settings } = services;
  const { board } = project;
  const { goal } = ticket;
  const prover = services.provers.get(rung.prover);
  if (!prover)
    throw new MissingProver(`Its cycle began with the ${rung.prover} prover, which this worker does not have.`);
  const version = sha256(opened.context).slice(0, 12);
  const { holes } = opened.piece.target;
  // A try that kept to some holes is no try at the others.
  const leftAlone = holes.map(({ skipped, index }, at) => (skipped ? `-${index ?? at}` : '')).join('');
  const step = `${rung.cheap ? 'cheap' : name}:${prover.name}:${rung.effort}:${version}${leftAlone}`;
  const earlier = (await failedAttempts(board, runId)).filter((one) => one.context === opened.context);
  if (earlier.some((one) => one.step === step)) return undefined;

  const left = earlier.reduce((seconds, one) => seconds - one.spent, await limitOf(services, rung.upTo));
  const budget = rung.upTo === 0 ? 0 : Math.max(left, MIN_BUDGET);
  const lessons = settings.lessons ? await lessonsOf(board, goal) : [];
  const notesKey = settings.lessons ? version : `${version}:${runId}`;
  const lasting = settings.lessons ? '' : runId;
  const { parent = null } =
    (await board.selectFrom('goals').select('parent').where('id', '=', goal).executeTakeFirst()) ?? {};
  const piece = { ...opened.piece, provedNames: () => provedDeclarations(board, opened.sees ?? []) };
  const allowsNative = settings.allowNative && !project.isQueue && parent === null;
  const { keep, ...keeper } = keeperFor(services, goal, opened, prover, rung.cheap);
  const assignment: Assignment = {
    goal,
    session: (await currentSession(board))?.id ?? '',
    key: `${runId}:${step}`,
    piece:
      prover.name === TACTICS ? { ...piece, allowsNative } : { ...piece, file: { ...piece.file, untrusted: true } },
    effort: rung.effort,
    budget,
    cheap: rung.cheap,
    isAlone: hasTacticsAlone(services),
    withoutIndex: rung.cheap ? 'throughout' : project.isQueue ? undefined : 'at first',
    lessons,
    previous: withFittingTry(earlier.findLast((one) => one.failure)?.failure, holes.length),
    barred: await project.layout.revokedProofs(goal),
    notes: notesOf(board, goal, notesKey),
    lastingNotes: notesOf(board, goal, lasting),
    parentNotes: parent === null ? undefined : notesOf(board, parent, lasting),
    showProgress: progressOfStep(),
    worktree: worktreeOf(services, ticket),
    keep,
    signal,
  };
  const began = Date.now();
  const spent = (seconds: number): AttemptRecord => ({
    step,
    prover: prover.name,
    model: prover.model,
    effort: rung.effort,
    // An overrun is taken from the rungs that follow, but never from the sub-lemmas' share of the budget.
    spent: hasTacticsAlone(services) && rung.effort !== 'max' ? seconds : Math.min(seconds, budget),
    seconds: (Date.now() - began) / 1000,
    context: opened.context,
    extra: opened.extra,
    lessons: settings.lessons ? lessons.length : undefined,
  });
  return { ...keeper, assignment, spent };
}
