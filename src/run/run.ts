import { join } from 'node:path';
import { ModelCalls } from '../board/spending/tokens.js';
import { currentSession, endSession, enterSession, sessionKind, type Session } from '../board/tasks/session.js';
import { lossOf } from '../board/database/sqlite.js';
import type { SwarmResult } from '../core/cycle/cycle.js';
import { messageOf, UsageError } from '../core/errors.js';
import { TACTICS } from '../core/cycle/ladder.js';
import type { Totals } from '../core/spending.js';
import type { Change } from '../layout/layout.js';
import type { Project } from '../project/project.js';
import { findDevServer } from '../tools/devServer.js';
import { DiskFull, explainFullDisk } from '../tools/diskSpace.js';
import { tryLock } from '../tools/lock.js';
import { writtenFolders, type Context } from './context.js';
import { startEngine, type Engine } from './engine.js';
import { follow } from './follow.js';
import { resolveGoal } from './names.js';
import { buildReport, shownPath, type Report } from './report.js';
import { catchUp, workToRest, type Work } from './rounds.js';
import { settle, write } from './write.js';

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

const AT_REST: SwarmResult = { ended: 'finished', faults: [] };

/** After a sleep, live workers look gone until their next heartbeat. This many polls take longer than that. */
const MISSES_TO_TAKE_OVER = 12;

class Run {
  private named: string[] = [];

  constructor(
    private readonly context: Context,
    private readonly project: Project,
    private readonly options: RunOptions,
  ) {}

  async start(): Promise<RunReport> {
    const { context, project, options } = this;
    const lock = (): ReturnType<typeof tryLock> => tryLock(join(project.stateDir, 'run.lock'));
    let release = lock();
    let joined: Session | undefined;
    if (!release) {
      this.refuseWatch();
      const ui = (await findDevServer(project.stateDir))?.uiUrl;
      context.report(
        `Another run is working on this project, and this one follows it, under that one's settings.${ui ? ` Web UI: ${ui}` : ''}`,
      );
      await this.readFiles();
      release = await follow(context, project, options.signal, async () => lock());
      if (!release) return this.afterOthers();
      joined = await currentSession(project.board);
    }
    const over = new AbortController();
    const stopping = AbortSignal.any([options.signal, over.signal]);
    // Temporal starts while Lean reads the files.
    const [engine, read] = await Promise.allSettled([
      startEngine(context, project, { interrupted: stopping, standing: false }),
      this.readFiles(),
    ]);
    try {
      if (read.status === 'rejected') throw read.reason;
      if (engine.status === 'rejected') throw engine.reason;
      return await engine.value.unlessFailed(this.lead(engine.value, joined, stopping));
    } finally {
      over.abort();
      if (engine.status === 'fulfilled') await engine.value.close();
      release();
    }
  }

  private refuseWatch(): void {
    if (this.options.watch) throw new UsageError('Another command is working on this project. Stop it to use --watch.');
  }

  private async readFiles(): Promise<void> {
    await this.project.layout.sync();
    this.named = await Promise.all((this.options.goals ?? []).map((name) => resolveGoal(this.project, name)));
  }

  private async lead(engine: Engine, joined: Session | undefined, stopping: AbortSignal): Promise<RunReport> {
    const { context, project, options, named } = this;
    if (engine.uiUrl) context.report(`Temporal Web UI: ${engine.uiUrl}`);
    if (await engine.isStanding()) {
      this.refuseWatch();
      context.report(
        "Workers serve this project as a standing swarm, and this run follows it, under the workers' settings.",
      );
      let misses = 0;
      const gone = async (): Promise<true | undefined> => {
        misses = (await engine.isStanding()) ? 0 : misses + 1;
        return misses > MISSES_TO_TAKE_OVER || undefined;
      };
      for (const goal of named) await engine.startCycle(goal);
      if (!(await follow(context, project, stopping, gone))) return this.afterOthers();
      context.report('The workers are gone, so this run takes over.');
    }
    const kind = sessionKind(context.settings);
    const session =
      joined?.kind === kind ? joined : await enterSession(project.board, context.settings.sessionHours, kind);
    const only = named.length > 0 ? named : undefined;
    const { once = false, allowConditional = false } = options;
    const work = { context, project, engine, only, once, allowConditional };
    await catchUp(work);
    await engine.begin();
    const report = options.watch
      ? await this.watch(work, options.watch, stopping)
      : await this.finish(await workToRest(work, named));
    if (report.ended === 'finished') await endSession(project.board, session);
    await new ModelCalls(project.board).prune();
    return report;
  }

  private async watch(work: Work, atRest: (report: RunReport) => void, stopping: AbortSignal): Promise<RunReport> {
    const { context, project } = this;
    const { watchSaves, followChanges } = await import('./watch.js');
    // The user's next save may mend it, so a broken lakefile or an empty folder does not end the watch.
    const complain = (error: unknown): void => {
      const explained = explainFullDisk(error, writtenFolders(context, project.root));
      if (lossOf(project.board) || explained instanceof DiskFull) throw explained;
      context.report(messageOf(error));
    };
    const saves = await watchSaves(
      project.root,
      stopping,
      // This only brings the save into a round that is running. The merge after that round reports any failure.
      () => void project.layout.sync().catch(() => undefined),
    );
    try {
      let report = await this.finish(await workToRest(work, this.named));
      while (!stopping.aborted && report.ended !== 'stopped') {
        // The run's own writes are no news to the goals below them.
        if (report.written.length > 0) await followChanges(project, 'note').catch(complain);
        atRest(report);
        await saves.next();
        if (stopping.aborted) break;
        // A model is not paid again for each save.
        await followChanges(project, context.settings.provider === TACTICS ? 'retry' : 'note')
          .then(async () => (report = await this.finish(await workToRest(work, []))))
          .catch(complain);
      }
      return report;
    } finally {
      await saves.close();
    }
  }

  private async afterOthers(): Promise<RunReport> {
    if (this.options.signal.aborted) return this.finish({ ...AT_REST, ended: 'interrupted', changes: [] });
    const { changes, unchecked } = await settle(this.context, this.project, this.options.allowConditional ?? false);
    return this.finish({ ...AT_REST, faults: unchecked, changes });
  }

  private async finish({ changes, ...result }: SwarmResult & { changes: Change[] }): Promise<RunReport> {
    const { context, project, options, named } = this;
    const report = await buildReport(project);
    const shown = (paths: string[]): string[] => paths.map((path) => shownPath(project, path));
    const writing = options.write === true && changes.length > 0;
    const written = writing ? await write(context, project, changes, options.allowConditional ?? false) : [];
    const pending = writing ? [] : changes.map((change) => change.path);
    const usage = await new ModelCalls(project.board).totals((await currentSession(project.board))?.id ?? '');
    return {
      ...report,
      ...result,
      named,
      pending: shown(pending),
      written: shown(written),
      ...(usage.requests > 0 && { usage }),
    };
  }
}

/** One session: works until nothing is left to try. A second run in the same project follows the first. */
export function run(context: Context, project: Project, options: RunOptions): Promise<RunReport> {
  // Nothing else would stop a long survey or settlement.
  const stop = (): void => void project.gate.close();
  options.signal.addEventListener('abort', stop);
  return new Run(context, project, options).start().finally(() => options.signal.removeEventListener('abort', stop));
}
