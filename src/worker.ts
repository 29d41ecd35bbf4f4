import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import { fileURLToPath } from 'node:url';
import { Worker } from '@temporalio/worker';
import { HEARTBEAT_MS } from './activities/guard.js';
import { createActivities } from './activities/index.js';
import type { Services } from './activities/services.js';
import { announceWorker, retireWorker } from './board/workers.js';
import { TACTICS } from './core/ladder.js';
import { lander } from './project/landing.js';
import type { Project } from './project/project.js';
import { redact, secretsOf } from './provers/model/secrets.js';
import type { Context } from './run/context.js';
import type { Provers } from './run/provers.js';
import type { Temporal } from './run/temporal.js';

export const WORKFLOW_BUNDLE = fileURLToPath(new URL('../dist/workflow-bundle.js', import.meta.url));

export interface WorkerParts {
  context: Context;
  project: Project;
  provers: Provers;
  temporal: Temporal;
  /** Makes this worker's steps release their goals at once. */
  interrupted: AbortSignal;
}

export interface SwarmWorker {
  services: Services;
  /** Starts taking work. The promise settles when the worker has stopped. */
  run(): Promise<void>;
  stop(): Promise<void>;
}

/** With more cycles than jobs, Lean has work while others wait for Temporal, a commit or a model. */
function slotsOf({ settings, jobs }: Context): number {
  if (settings.cycles !== undefined) return settings.cycles;
  return jobs === 1 ? 1 : jobs * (settings.provider === TACTICS ? 2 : 4);
}

/** Steps that only query the board never wait behind a search. */
const SPARE_ACTIVITIES = 8;

/** Builds a worker's dependencies. It takes no work until it is run. */
export async function createWorker({
  context,
  project,
  provers,
  temporal,
  interrupted,
}: WorkerParts): Promise<SwarmWorker> {
  const { settings, env } = context;
  const secrets = secretsOf(env);
  const slots = slotsOf(context);
  const id = `${hostname()}-${process.pid}-${randomBytes(2).toString('hex')}`;
  const services: Services = {
    project,
    settings,
    client: temporal.client,
    provers: provers.byName,
    worker: { id, active: new Set() },
    landSaved: lander(project),
    interrupted,
    redact: (text) => redact(text, secrets),
  };
  const worker = await Worker.create({
    connection: temporal.connection,
    namespace: temporal.namespace,
    taskQueue: settings.taskQueue,
    identity: id,
    workflowBundle: { codePath: WORKFLOW_BUNDLE },
    activities: createActivities(services),
    maxConcurrentActivityTaskExecutions: slots + SPARE_ACTIVITIES,
    maxCachedWorkflows: 2 * slots + 32,
    // After a worker's death, its workflows wait this long before another may take them.
    stickyQueueScheduleToStartTimeout: '2 seconds',
    maxHeartbeatThrottleInterval: HEARTBEAT_MS,
  });

  const announce = (): Promise<void> =>
    announceWorker(project.board, { id, slots, active: [...services.worker.active] });
  async function serve(): Promise<void> {
    // A missed beat is made up by the next.
    const beating = setInterval(() => void announce().catch(() => undefined), HEARTBEAT_MS);
    try {
      await Promise.all([announce(), worker.run()]);
    } finally {
      clearInterval(beating);
      await retireWorker(project.board, id);
    }
  }

  let serving: Promise<void> | undefined;
  return {
    services,
    run: () => (serving ??= serve()),
    async stop() {
      // The SDK lets go of the connection only when a worker has run and ended.
      serving ??= serve();
      if (worker.getState() === 'RUNNING') worker.shutdown();
      await serving;
    },
  };
}
