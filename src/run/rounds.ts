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
import type { Choice } from '../core/goal/pointer.js';
import type { Totals } from '../core/spending.js';
import { reopenGoals, reopenParents } from '../layout/landing.js';
import type { ChangeOptions } from '../layout/layout.js';
import type { Project } from '../project/project.js';
import { readModelSettings } from '../provers/model/settings.js';
import { rootOf } from '../records/index.js';
import { showsWorkings, type Context } from './context.js';
import { withEveryHole } from './everyHole.js';
import { buildReport, shownPath, type Report } from './report.js';
import { pendingChanges, writeChanges, type Pending } from './write.js';

export interface RunOptions {
  /** Writes the proofs into the user's files. */
  write?: boolean;
  allowConditional?: boolean;
  /** Ids, declaration names or places such as `File.lean:9`. Only these and their sub-lemmas are worked on. */
  goals?: string[];
  /** The goals and holes that the run keeps to, once its files have been read. */
  chosen?: Choice[] | undefined;
  /** The ids of those that a person asked for. The goals that a git difference touches wait their usual turn. */
  forced?: string[] | undefined;
  /** The report is only to be read, so it leaves out the holes of a queue's goals and of sub-lemmas. */
  forPerson?: boolean;
  /** Stops after one cycle. */
  once?: boolean;
  /** Goes on until the signal fires, picking up saved files. It is called each time there is nothing left to try. */
  watch?: (report: RunReport) => void | Promise<void>;
  /** Hears what was written into the project at this root. The report's lines are from before that. */
  onWrite?: (root: string, written: Pending) => void;
  /** Stops the run. The next one resumes it. */
  signal: AbortSignal;
  /** Ends the search. What was found by then is still checked, reported and written. */
  deadline?: AbortSignal | undefined;
}

export interface RunReport extends Report, Omit<SwarmResult, 'ended'> {
  ended: SwarmResult['ended'] | 'timed-out';
  /** The ids of the goals that the run kept to. */
  named: string[];
  /** For those of them where it kept to some holes, the indexes of these in `holes`. */
  namedHoles?: Record<string, number[]>;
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

/** A run on a queue writes every result, whichever goals it has worked on. */
export function changesOf({ isQueue }: Project, { allowConditional = false, chosen }: RunOptions): ChangeOptions {
  const only = isQueue ? undefined : chosen?.map((choice) => ({ ...choice, goal: rootOf(choice.goal) }));
  return { allowConditional, only };
}

/** Writes the changes if the run was asked to, and reports every goal. */
async function finish(
  context: Context,
  project: Project,
  options: RunOptions,
  result: Pick<RunReport, 'ended' | 'faults'>,
  found?: Pending,
): Promise<RunReport> {
  const built = await buildReport(project);
  const report = options.forPerson ? built : await withEveryHole(project, built);
  const shown = (some?: Pending): string[] => some?.changes.map(({ path }) => shownPath(project, path)) ?? [];
  const wrote =
    options.write && found ? await writeChanges(context, project, found, changesOf(project, options)) : undefined;
  if (wrote) options.onWrite?.(project.root, wrote);
  const [written, pending] = [shown(wrote), shown(wrote ? undefined : found)];
  const usage = await new ModelCalls(project.board).totals((await currentSession(project.board))?.id ?? '');
  const holes = (options.chosen ?? []).flatMap(({ goal, holes }) => (holes ? [[goal, holes] as const] : []));
  const named = { named: options.goals ?? [], ...(holes.length > 0 && { namedHoles: Object.fromEntries(holes) }) };
  return { ...report, ...result, ...named, pending, written, ...(usage.requests > 0 && { usage }) };
}

/** The end of a run that does no more work itself: another command has done it, there is none, or the time is up. */
export async function reportAsItStands(
  context: Context,
  project: Project,
  options: RunOptions,
  checked?: Pending,
): Promise<RunReport> {
  if (options.signal.aborted) return finish(context, project, options, { ended: 'interrupted', faults: [] });
  const found = checked ?? (await pendingChanges(context, project, changesOf(project, options)));
  const ended = options.deadline?.aborted ? 'timed-out' : 'finished';
  return finish(context, project, options, { ended, faults: found.unchecked }, found);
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
  forced = options.forced,
): Promise<RunReport> {
  const { project } = services;
  const { board, scope } = project;
  const [{ runSwarm }, { shortenProofs }] = await Promise.all([import('./swarm.js'), import('./shorten.js')]);
  const only = options.goals?.length ? options.goals : undefined;
  const maxCycles = options.once ? 1 : undefined;
  for (let round = 1; ; round++) {
    const { ended, faults } = await runSwarm(services, { only, named: round === 1 ? forced : [], maxCycles });
    if (ended === 'interrupted' && options.deadline?.aborted) {
      await services.landSaved();
      return reportAsItStands(services, project, options);
    }
    if (ended === 'interrupted') return finish(services, project, options, { ended, faults });
    faults.push(...(await unlandedResults(board)));
    if (!options.once && !options.watch) await shortenProofs(services, services.interrupted, only);
    const found = await pendingChanges(services, project, changesOf(project, options));
    if (!options.once && faults.length === 0) {
      const hasWork = (await candidates(board, 'viable', { scope, under: only, limit: 1 })).length > 0;
      if (hasWork && round < MAX_ROUNDS) continue;
      if (!hasWork && !only && showsWorkings(services, project)) services.report(await idleReason(board, scope));
    }
    return finish(services, project, options, { ended, faults: [...faults, ...found.unchecked] }, found);
  }
}
