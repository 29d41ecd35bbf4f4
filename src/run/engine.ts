import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { liveWorkers } from '../board/tasks/workers.js';
import type { SwarmInput, SwarmResult } from '../core/cycle/cycle.js';
import type { Project } from '../project/project.js';
import { assertRoom } from '../tools/diskSpace.js';
import { repeat } from '../tools/timers.js';
import type { SwarmWorker, WorkerParts } from '../worker.js';
import { closeAll } from './closeAll.js';
import type { Context } from './context.js';
import { openProvers } from './provers.js';
import { projectServer } from './server.js';

/** Temporal, a worker and its provers. */
export interface Engine {
  /** The Web UI of the project's own server. */
  uiUrl: string | undefined;
  /** Whether live workers serve this project as a standing swarm, so that a run needs none of its own. */
  isStanding(): Promise<boolean>;
  /** Has those workers take a named goal. */
  startCycle(goal: string): Promise<void>;
  /** Starts taking work, and heals what earlier runs left behind. */
  begin(): Promise<void>;
  worker: SwarmWorker;
  /** Makes sure that the standing swarm is running. */
  ensureSwarm(): Promise<void>;
  /** Waits for `work`, and rejects as soon as the disk is full or the project's server cannot be kept running. */
  unlessFailed<T>(work: Promise<T>): Promise<T>;
  swarm(input: SwarmInput): Promise<SwarmResult>;
  close(): Promise<void>;
}

const WATCH_MS = 500;
const FAILED_STOP_MS = 2000;

type Role = Pick<WorkerParts, 'interrupted' | 'standing'>;

/** Starts everything, and takes no work yet. Whatever it has started is stopped again if a later part fails. */
export async function startEngine(context: Context, project: Project, role: Role): Promise<Engine> {
  const { taskQueue, leaseSeconds } = context.settings;
  const closers: (() => Promise<void>)[] = [];
  const failure = new AbortController();
  const interrupted = AbortSignal.any([role.interrupted, failure.signal]);
  // After a failure, what goes wrong in closing only repeats it.
  const close = (): Promise<void> => closeAll(closers, (line) => failure.signal.aborted || context.report(line));
  try {
    assertRoom(project.stateDir);
    const provers = await openProvers(context, project);
    closers.push(provers.close);
    // The SDK takes as long to load as the server does to start.
    const [
      server,
      { connect },
      { ensureSwarm, runningSwarm, runSwarm },
      { createWorker },
      { startHealing },
      { untilAnswered },
    ] = await Promise.all([
      projectServer(context, project.stateDir),
      import('./temporal.js'),
      import('./swarmHandle.js'),
      import('../worker.js'),
      import('./healing.js'),
      import('./outages.js'),
    ]);
    if (server) closers.push(server.close);
    const temporal = await connect(context, server);
    closers.push(temporal.close);
    const { client } = temporal;
    const swarm = await runningSwarm(client, taskQueue, project);
    const worker = await createWorker({ context, project, provers, temporal, ...role, interrupted });
    const failed = once(failure.signal, 'abort');
    // A worker cannot end its tasks on a server that has failed.
    closers.push(() =>
      Promise.race([worker.stop(), failed.then(() => sleep(FAILED_STOP_MS, undefined, { ref: false }))]),
    );
    const fail = (error: unknown): void => failure.abort(error);
    const closing = new AbortController();
    closers.push(async () => closing.abort());
    // On a full disk, Temporal and the steps would retry in silence for minutes.
    void repeat(
      WATCH_MS,
      closing.signal,
      async () => {
        assertRoom(project.stateDir);
        server?.failed.throwIfAborted();
      },
      fail,
    );
    const unlessFailed = <T>(work: Promise<T>): Promise<T> =>
      Promise.race([work, failed.then(() => Promise.reject(failure.signal.reason))]);
    const served = <T>(work: () => Promise<T>): Promise<T> => {
      const stopped = worker.run().then(() => Promise.reject(new Error('The worker has stopped.')));
      return unlessFailed(Promise.race([work(), stopped]));
    };
    return {
      uiUrl: server?.uiUrl,
      isStanding: async () => swarm?.standing === true && (await liveWorkers(project.board, leaseSeconds)).length > 0,
      async startCycle(goal) {
        const workflowId = `prove-${goal}-${randomUUID().slice(0, 6)}`;
        const options = { taskQueue, workflowId, workflowIdConflictPolicy: 'USE_EXISTING' } as const;
        await untilAnswered(() => client.workflow.start('proveCycle', { ...options, args: [{ goal }] }));
      },
      worker,
      unlessFailed,
      ensureSwarm: () => ensureSwarm(client, taskQueue, project),
      async begin() {
        closers.push(await served(() => startHealing(worker.services, role)));
      },
      swarm: (input) => served(() => runSwarm(client, taskQueue, project, input, interrupted)),
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}
