import { randomUUID } from 'node:crypto';
import { liveWorkers } from '../board/tasks/workers.js';
import type { SwarmInput, SwarmResult } from '../core/cycle/cycle.js';
import type { Project } from '../project/project.js';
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
  swarm(input: SwarmInput): Promise<SwarmResult>;
  close(): Promise<void>;
}

type Role = Pick<WorkerParts, 'interrupted' | 'standing'>;

/** Starts everything, and takes no work yet. Whatever it has started is stopped again if a later part fails. */
export async function startEngine(context: Context, project: Project, role: Role): Promise<Engine> {
  const { interrupted } = role;
  const { taskQueue, leaseSeconds } = context.settings;
  const closers: (() => Promise<void>)[] = [];
  const close = (): Promise<void> => closeAll(closers);
  try {
    const provers = await openProvers(context, project);
    closers.push(provers.close);
    // The SDK takes as long to load as the server does to start.
    const [server, { connect }, { ensureSwarm, runningSwarm, runSwarm }, { createWorker }, { startHealing }] =
      await Promise.all([
        projectServer(context, project.stateDir),
        import('./temporal.js'),
        import('./swarmHandle.js'),
        import('../worker.js'),
        import('./healing.js'),
      ]);
    if (server) closers.push(server.close);
    const temporal = await connect(context, server);
    closers.push(temporal.close);
    const { client } = temporal;
    const swarm = await runningSwarm(client, taskQueue, project);
    const worker = await createWorker({ context, project, provers, temporal, ...role });
    closers.push(worker.stop);
    const served = <T>(work: () => Promise<T>): Promise<T> => {
      const stopped = worker.run().then(() => Promise.reject(new Error('The worker has stopped.')));
      return Promise.race([work(), stopped]);
    };
    return {
      uiUrl: server?.uiUrl,
      isStanding: async () => swarm?.standing === true && (await liveWorkers(project.board, leaseSeconds)).length > 0,
      async startCycle(goal) {
        const workflowId = `prove-${goal}-${randomUUID().slice(0, 6)}`;
        await client.workflow.start('proveCycle', { taskQueue, workflowId, args: [{ goal }] });
      },
      worker,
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
