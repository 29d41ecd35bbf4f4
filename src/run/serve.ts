import type { Logger } from 'pino';
import { idleReason } from '../board/goals/idle.js';
import { candidates } from '../board/goals/selection.js';
import { enterSession, sessionKind } from '../board/tasks/session.js';
import { lossOf, whenLost } from '../board/database/sqlite.js';
import { messageOf } from '../core/errors.js';
import type { Project } from '../project/project.js';
import { pause } from '../tools/timers.js';
import { closeAll } from './closeAll.js';
import type { Context } from './context.js';
import { startEngine, type Engine } from './engine.js';
import { serveMetrics } from './metrics.js';
import { applyCaps, catchUp } from './rounds.js';

/** What each worker does every few seconds, so that the swarm needs no leader. */
async function tend(context: Context, project: Project, engine: Engine): Promise<void> {
  await engine.ensureSwarm();
  await enterSession(project.board, context.settings.sessionHours);
  await applyCaps(context, project.board);
  await project.layout.sync();
}

async function idleState({ board, scope }: Project): Promise<string | undefined> {
  const free = await candidates(board, 'viable', { scope, limit: 1 });
  return free.length > 0 ? undefined : idleReason(board, scope);
}

/** Serves a standing swarm until the signal fires, and then drains. */
export async function serve(context: Context, project: Project, log: Logger, signal: AbortSignal): Promise<void> {
  const { settings } = context;
  await project.layout.sync();
  // A step that outlasts the drain is not released: Temporal hands it to another worker.
  const engine = await startEngine(context, project, { interrupted: new AbortController().signal, standing: true });
  const closers: (() => unknown)[] = [engine.close];
  try {
    let problem: string | undefined = 'It is starting.';
    const metrics = await serveMetrics(engine.worker, () => problem === undefined && !signal.aborted);
    closers.push(metrics.close);
    await enterSession(project.board, settings.sessionHours, sessionKind(settings));
    await engine.ensureSwarm();
    await catchUp({ context, project, only: undefined });
    await engine.begin();
    problem = undefined;
    const { id } = engine.worker.services.worker;
    log.info(
      { worker: id, slots: engine.worker.slots, metrics: metrics.url, ui: engine.uiUrl },
      'The worker is serving.',
    );

    const tending = async (): Promise<void> => {
      let idle: string | undefined;
      while (await pause(settings.syncSeconds * 1000, signal)) {
        const now = await tend(context, project, engine)
          .then(async () => {
            const state = await idleState(project);
            if (state !== undefined && state !== idle) log.info(state);
            idle = state;
            return undefined;
          })
          .catch(messageOf);
        if (lossOf(project.board)) return;
        if (now !== problem)
          log.warn({ reason: now }, now ? 'The worker cannot tend the swarm.' : 'The worker has recovered.');
        problem = now;
      }
    };
    const stopped = new Promise((resolve) =>
      signal.aborted ? resolve(true) : signal.addEventListener('abort', resolve),
    );
    await engine.unlessFailed(Promise.race([tending(), stopped, engine.worker.run(), whenLost(project.board)]));
  } finally {
    await closeAll(closers, context.report);
  }
  log.info('The worker has stopped.');
}
