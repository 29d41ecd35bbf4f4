import type { Services } from '../activities/services.js';
import { candidates, idleReason, parentsUntriedBy } from '../board/goals/selection.js';
import type { Board } from '../board/schema.js';
import { wakeCappedGoals } from '../board/spending/deferred.js';
import { ModelCalls } from '../board/spending/tokens.js';
import { deferredResults } from '../board/tasks/results.js';
import { currentSession } from '../board/tasks/session.js';
import { quietTasks } from '../board/tasks/tasks.js';
import type { SwarmResult } from '../core/cycle/cycle.js';
import { TACTICS } from '../core/cycle/ladder.js';
import type { Totals } from '../core/spending.js';
import { reopenGoals, reopenParents } from '../layout/landing.js';
import type { Change } from '../layout/layout.js';
import type { Project } from '../project/project.js';
import { readModelSettings } from '../provers/model/settings.js';
import type { Context } from './context.js';
import { buildReport, shownPath, type Report } from './report.js';
import { pendingChanges, writeChanges } from './write.js';

export interface RunOptions {
  /** Writes the proofs into the user's files. */
  write?: boolean;
  allowConditional?: boolean;
  /** Ids or declaration names. Only these and their sub-lemmas are worked on. */
  goals?: string[];
  /** Stops after one cycle. */
  once?: boolean;
  /** Goes on until the signal fires, picking up saved files. It is called each time there is nothing left to try. */
  watch?: (report: RunReport) => void;
  /** Stops the run. The next one resumes it. */
  signal: AbortSignal;
}

export interface RunReport extends Report, SwarmResult {
  /** The ids of the goals that were named. */
  named: string[];
  /** The files that hold proofs which are not written yet, and the files that were written. */
  pending: string[];
  written: string[];
  /** What was bought from a model. */
  usage?: Totals;
}

/** Lets the goals that met a lower cap on tokens than this command's have another cycle. */
export async function applyCaps({ settings, env, project }: Services): Promise<void> {
  if (settings.provider !== TACTICS)
    await wakeCappedGoals(project.board, readModelSettings(settings.provider, env).caps);
}

/** Reopens the goals whose reason to wait has gone: a lower cap, a finished split, or a split by another provider. */
export async function reopenWaitingGoals(services: Services, named: string[] = []): Promise<void> {
  const { project, settings } = services;
  await applyCaps(services);
  await reopenParents(project);
  const untried = await parentsUntriedBy(project.board, settings.provider, project.scope);
  const wanted = untried.filter((goal) => named.length === 0 || named.includes(goal));
  await reopenGoals(project, wanted, `The ${settings.provider} prover has not tried it whole.`);
}

/** Writes the changes if the run was asked to, and reports every goal. */
async function finish(
  context: Context,
  project: Project,
  options: RunOptions,
  result: SwarmResult,
  changes: Change[] = [],
): Promise<RunReport> {
  const report = await buildReport(project);
  const shown = (paths: string[]): string[] => paths.map((path) => shownPath(project, path));
  const writing = options.write === true && changes.length > 0;
  const written = shown(
    writing ? await writeChanges(context, project, changes, options.allowConditional ?? false) : [],
  );
  const pending = shown(writing ? [] : changes.map((change) => change.path));
  const usage = await new ModelCalls(project.board).totals((await currentSession(project.board))?.id ?? '');
  return { ...report, ...result, named: options.goals ?? [], pending, written, ...(usage.requests > 0 && { usage }) };
}

/** The end of a run whose work another command has done. */
export async function reportOnOthers(context: Context, project: Project, options: RunOptions): Promise<RunReport> {
  if (options.signal.aborted) return finish(context, project, options, { ended: 'interrupted', faults: [] });
  const { changes, unchecked } = await pendingChanges(context, project, options.allowConditional ?? false);
  return finish(context, project, options, { ended: 'finished', faults: unchecked }, changes);
}

/** Results that have failed to land, whether or not sweeps have given up. The run has not done its job while one is left. */
export async function unlandedResults(board: Board): Promise<SwarmResult['faults']> {
  const tasks = await quietTasks(board, ['paused'], 0);
  const stuck = tasks.filter((task) => task.held_by === 'stuck-merge-deadlock');
  return [
    ...stuck.map(({ goal, reason }) => ({ goal, reason: `${goal}: ${reason}` })),
    ...(await deferredResults(board)),
  ];
}

/** A proof that is taken back, or a hole that is saved in mid-run, makes new work. This bounds how often. */
const MAX_ROUNDS = 3;

/**
 * Runs the swarm until nothing is left to try, and checks its proofs together in the user's files. `options.goals` are
 * ids. Those that are `forced` get a cycle even if they are parked, or have had one in this session.
 */
export async function runUntilIdle(
  services: Services,
  options: RunOptions,
  forced = options.goals,
): Promise<RunReport> {
  const { project } = services;
  const { board, scope } = project;
  const { runSwarm } = await import('./swarm.js');
  const only = options.goals?.length ? options.goals : undefined;
  const maxCycles = options.once ? 1 : undefined;
  for (let round = 1; ; round++) {
    const { ended, faults } = await runSwarm(services, { only, named: round === 1 ? forced : [], maxCycles });
    if (ended === 'interrupted') return finish(services, project, options, { ended, faults });
    faults.push(...(await unlandedResults(board)));
    const { changes, unchecked } = await pendingChanges(services, project, options.allowConditional ?? false);
    if (!options.once && faults.length === 0) {
      const hasWork = (await candidates(board, 'viable', { scope, under: only, limit: 1 })).length > 0;
      if (hasWork && round < MAX_ROUNDS) continue;
      if (!hasWork && !only) services.report(await idleReason(board, scope));
    }
    return finish(services, project, options, { ended, faults: [...faults, ...unchecked] }, changes);
  }
}
