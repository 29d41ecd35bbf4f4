import { join } from 'node:path';
import { hasTacticsAlone } from '../activities/budget.js';
import type { Services } from '../activities/services.js';
import { ModelCalls } from '../board/spending/tokens.js';
import { currentSession, endSession, enterSession, sessionKind, type Session } from '../board/tasks/session.js';
import { liveWorkers } from '../board/tasks/workers.js';
import { UsageError } from '../core/errors.js';
import type { Project } from '../project/project.js';
import type { Prover } from '../provers/prover.js';
import { cpuMeter } from '../tools/cpuMeter.js';
import { tryLock } from '../tools/lock.js';
import { beforeSwarm } from './beforeSwarm.js';
import { choose } from './choose.js';
import { showsWorkings, type Context } from './context.js';
import { follow } from './follow.js';
import { handOver } from './handOver.js';
import { reopenWaitingGoals, reportAsItStands, runUntilIdle, type RunOptions, type RunReport } from './rounds.js';
import { chooseWork, hasTriedEverything, reportTried } from './searched.js';
import { syncInTime } from './timeLimit.js';
import { WarmUp } from './warmUp.js';
import { tellOfPauses } from './waiting.js';

export type { RunOptions, RunReport };

/** After a sleep, live workers look gone until their next heartbeat. This many polls take longer than that. */
const MISSES_TO_TAKE_OVER = 12;

function refuseWatch({ watch }: RunOptions): void {
  if (watch) throw new UsageError('Another command is working on this project. Stop it to use --watch.');
}

/** Merges the user's files, and gives the options with what the run keeps to, and those goals as their ids. */
async function readFiles(project: Project, options: RunOptions, warmUp?: WarmUp): Promise<RunOptions> {
  // A library's root file has no hole, and needs every module built. The report's own `sync` finds such a file's errors,
  // unless the run has a time limit to keep, or points at something that may be in one.
  const holesOnly = !options.deadline && !options.goals?.length && !project.focus;
  await syncInTime(project, options.deadline, { holesOnly, onSurvey: warmUp?.expect });
  return resolveGoals(project, options);
}

async function resolveGoals(project: Project, options: RunOptions): Promise<RunOptions> {
  const chosen = await choose(project, options.goals);
  if (chosen) project.layout.keepTo?.(chosen);
  const goals = chosen?.map(({ goal }) => goal) ?? [];
  return { ...options, chosen, goals, forced: options.goals?.length || !project.focusedFiles ? goals : [] };
}

/** The report of a run that has nothing new to try. A goal that is named is always tried, and a watch always waits. */
async function reportIfTried(context: Context, project: Project, options: RunOptions): Promise<RunReport | undefined> {
  if (options.watch || options.goals?.length || !(await hasTriedEverything(context, project))) return undefined;
  await reportTried(context, project);
  return reportAsItStands(context, project, options);
}

/** If workers serve the project as a standing swarm, waits for them. Says whether they saw the work through. */
async function followWorkers(services: Services, options: RunOptions): Promise<boolean> {
  const { project, settings, report } = services;
  const { runningSwarm, startCycle } = await import('./swarm.js');
  const haveWorkers = async (): Promise<boolean> =>
    (await liveWorkers(project.board, settings.leaseSeconds)).length > 0;
  if (!(await runningSwarm(services))?.standing || !(await haveWorkers())) return false;
  refuseWatch(options);
  report("Workers serve this project as a standing swarm, and this run follows it, under the workers' settings.");
  for (const goal of options.goals ?? []) await startCycle(services, goal);
  let misses = 0;
  const areGone = async (): Promise<boolean> => (misses = (await haveWorkers()) ? 0 : misses + 1) > MISSES_TO_TAKE_OVER;
  const gone = await follow(services, project, services.interrupted, areGone);
  if (gone) report('The workers are gone, so this run takes over.');
  return !gone;
}

/** Lean is warm now, so that the next run need not start it to find that nothing else has changed. */
async function mergeWritten({ layout }: Project, report: RunReport): Promise<RunReport> {
  const isLeftOpen = report.ended === 'finished' && report.goals.some(({ outcome }) => outcome === 'open');
  if (isLeftOpen && report.written.length > 0) await layout.sync().catch(() => undefined);
  return report;
}

/** The run of the command that holds the project's lock. `followed` is the session of a run that it took over from. */
async function lead(services: Services, reading: Promise<RunOptions>, followed?: Session): Promise<RunReport> {
  const { project, settings, uiUrl } = services;
  const [{ createWorker }, { sweepWhenStalled }] = await Promise.all([import('../worker.js'), import('./sweeps.js')]);
  const startWorker = await createWorker(services, { standing: false });
  const options = await reading;
  if (uiUrl && showsWorkings(services, project)) services.report(`Temporal Web UI: ${uiUrl}`);
  if (options.chosen?.length === 0 || (await followWorkers(services, options)))
    return reportAsItStands(services, project, options);

  const tried = await reportIfTried(services, project, options);
  if (tried) return tried;

  const kind = sessionKind(settings);
  const session = followed?.kind === kind ? followed : await enterSession(project.board, settings.sessionHours, kind);
  await chooseWork(services, project, options.goals);
  await reopenWaitingGoals(services, options.goals);
  startWorker();
  tellOfPauses(services);
  await sweepWhenStalled(services);
  const report = options.watch
    ? await (await import('./watch.js')).watch(services, options, options.watch)
    : await runUntilIdle(services, options);
  if (report.ended === 'finished') await endSession(project.board, session);
  await new ModelCalls(project.board).prune();
  return mergeWritten(project, report);
}

async function leadOrFollow(context: Context, project: Project, options: RunOptions): Promise<RunReport> {
  const lock = join(project.stateDir, 'run.lock');
  let release = tryLock(lock);
  let followed: Session | undefined;
  const ending = AbortSignal.any([options.signal, options.deadline ?? []].flat());
  if (!release) {
    refuseWatch(options);
    const { findDevServer } = await import('../tools/devServer.js');
    const ui = showsWorkings(context, project) && (await findDevServer(project.stateDir))?.uiUrl;
    context.report(
      `Another run is working on this project, and this one follows it, under that one's settings.${ui ? ` Web UI: ${ui}` : ''}`,
    );
    const resolved = await readFiles(project, options);
    if (!(await follow(context, project, ending, () => Boolean((release = tryLock(lock))))))
      return reportAsItStands(context, project, resolved);
    followed = await currentSession(project.board);
  }
  const over = new AbortController();
  const interrupted = AbortSignal.any([ending, over.signal]);
  const cpuUsed = hasTacticsAlone({ ...context, project }) && !options.watch ? cpuMeter() : undefined;
  const warmUp = new WarmUp(project);
  const reading = readFiles(project, options, warmUp);
  const onTactics = (tactics: Prover): void => void warmUp.start(tactics, reading);
  async function start(): Promise<RunReport> {
    // Temporal starts while Lean reads the files, unless there may be no need of it.
    const mayBeTried = cpuUsed && (await hasTriedEverything(context, project)) && (await project.layout.isMerged?.());
    const tried = mayBeTried ? await reportIfTried(context, project, await reading) : undefined;
    if (tried) return tried;
    const early = await beforeSwarm(context, project, options, { reading, due: warmUp.due, signal: ending });
    if (early) return mergeWritten(project, early);
    const { withServices } = await import('./services.js');
    return withServices(context, project, { interrupted, onTactics, reading }, (services) =>
      lead({ ...services, cpuUsed }, reading, followed).finally(() => over.abort()),
    );
  }
  const [read, led] = await Promise.allSettled([reading, start()]);
  release?.();
  if (read.status === 'rejected') throw read.reason;
  if (led.status === 'rejected') throw led.reason;
  return led.value;
}

/** One session: works until nothing is left to try. A second run in the same project follows the first. */
export function run(context: Context, project: Project, options: RunOptions): Promise<RunReport> {
  // Nothing else would stop Lean in a long survey, or in the final check of the proofs.
  const stop = (): void => void project.gate.close();
  options.signal.addEventListener('abort', stop);
  return handOver(context, project, options, () => resolveGoals(project, options))
    .then((report) => report ?? leadOrFollow(context, project, options))
    .finally(() => options.signal.removeEventListener('abort', stop));
}
