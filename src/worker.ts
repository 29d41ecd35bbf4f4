import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import { fileURLToPath } from 'node:url';
import { Worker } from '@temporalio/worker';
import { HEARTBEAT_MS } from './activities/guard.js';
import { createActivities } from './activities/index.js';
import type { Services, StepSample } from './activities/services.js';
import { announceWorker, retireWorker } from './board/tasks/workers.js';
import { provingQueue } from './core/cycle/cycle.js';
import { TACTICS } from './core/cycle/ladder.js';
import { redact, secretsOf } from './core/settings/secrets.js';
import { lander } from './layout/landing.js';
import type { Project } from './project/project.js';
import { writtenFolders, type Context } from './run/context.js';
import type { Provers } from './run/provers.js';
import type { Temporal } from './run/temporal.js';
import { packageFile } from './tools/packageFile.js';
import { warnOnce } from './tools/timers.js';

export const WORKFLOW_BUNDLE = fileURLToPath(packageFile('dist/workflow-bundle.js'));

export interface WorkerParts {
  context: Context;
  project: Project;
  provers: Provers;
  temporal: Temporal;
  /** Makes this worker's steps release their goals at once. */
  interrupted: AbortSignal;
  /** It serves a standing swarm, and not one run. */
  standing: boolean;
}

export interface SwarmWorker {
  services: Services;
  slots: number;
  onStep(listener: (step: StepSample) => void): void;
  /** Starts taking work. The promise settles when the worker has stopped. */
  run(): Promise<void>;
  /** Takes no more work, and gives running steps the drain time to end. */
  stop(): Promise<void>;
}

/** With more cycles than jobs, Lean has work while others wait for Temporal, a commit or a model. */
function slotsOf({ settings, jobs }: Context): number {
  if (settings.cycles !== undefined) return settings.cycles;
  if (settings.provider !== TACTICS) return jobs * 4;
  return jobs === 1 ? 1 : jobs * 2;
}

/** For the steps of sweeps, and of cycles that were started by hand. */
const SPARE_ACTIVITIES = 8;

/** One worker for workflows and bookkeeping, and one for provers' steps, so that neither waits behind the other. */
async function temporalWorkers(
  { temporal, standing }: WorkerParts,
  services: Services,
  slots: number,
): Promise<Worker[]> {
  const { connection, namespace } = temporal;
  const { taskQueue, drainSeconds } = services.settings;
  const shared = {
    connection,
    namespace,
    identity: services.worker.id,
    activities: createActivities(services),
    maxHeartbeatThrottleInterval: HEARTBEAT_MS,
    shutdownGraceTime: drainSeconds * 1000,
  };
  return [
    await Worker.create({
      ...shared,
      taskQueue,
      workflowBundle: { codePath: WORKFLOW_BUNDLE },
      maxConcurrentActivityTaskExecutions: slots + SPARE_ACTIVITIES,
      // A workflow that throws waits for a mended worker, which an operator can deploy and a run would never get.
      workflowFailureErrorTypes: { '*': standing ? [] : ['Error'] },
      maxCachedWorkflows: 2 * slots + 32,
      // After a worker's death, its workflows wait this long before another may take them.
      stickyQueueScheduleToStartTimeout: '2 seconds',
    }),
    await Worker.create({ ...shared, taskQueue: provingQueue(taskQueue), maxConcurrentActivityTaskExecutions: slots }),
  ];
}

/** Builds a worker's dependencies. It takes no work until it is run. */
export async function createWorker(parts: WorkerParts): Promise<SwarmWorker> {
  const { context, project, provers, temporal, interrupted } = parts;
  const secrets = secretsOf(context.env);
  const slots = slotsOf(context);
  const id = `${hostname()}-${process.pid}-${randomBytes(2).toString('hex')}`;
  const listeners: ((step: StepSample) => void)[] = [];
  const services: Services = {
    project,
    settings: context.settings,
    client: temporal.client,
    provers: provers.byName,
    worker: { id, active: new Map(), draining: false },
    report: context.report,
    folders: writtenFolders(context, project.root),
    landSaved: lander(project),
    interrupted,
    observe: (step) => listeners.forEach((listener) => listener(step)),
    redact: (text) => redact(text, secrets),
  };
  const workers = await temporalWorkers(parts, services, slots);
  const { worker: state } = services;
  let serving: Promise<void> | undefined;

  const announce = (): Promise<void> =>
    announceWorker(project.board, { id, slots: state.draining ? 0 : slots, active: [...state.active.keys()] });

  async function serve(): Promise<void> {
    // A missed beat is made up by the next.
    const warn = warnOnce(context.report, 'The worker could not announce itself on the board');
    const beat = (): Promise<void> =>
      announce().catch((error: unknown) => (interrupted.aborted ? undefined : warn(error)));
    const beating = setInterval(() => void beat(), HEARTBEAT_MS);
    try {
      await Promise.all([beat(), ...workers.map((worker) => worker.run())]);
    } finally {
      clearInterval(beating);
      await retireWorker(project.board, id);
    }
  }

  return {
    services,
    slots,
    onStep: (listener) => void listeners.push(listener),
    run: () => (serving ??= serve()),
    async stop() {
      state.draining = true;
      // The SDK lets go of the connection only when a worker has run and ended.
      serving ??= serve();
      for (const worker of workers) if (worker.getState() === 'RUNNING') worker.shutdown();
      await serving;
    },
  };
}
