import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import type { Services } from '../activities/services.js';
import { redact, secretsOf } from '../core/settings/secrets.js';
import { summarise, type SweepResult } from '../core/sweep/sweep.js';
import { lander } from '../layout/landing.js';
import type { Project } from '../project/project.js';
import { DISK_SWEEPS } from '../sweeps/catalogue/index.js';
import { runSweeps } from '../sweeps/runner.js';
import { assertRoom } from '../tools/diskSpace.js';
import { tryLock } from '../tools/lock.js';
import { WORKFLOW_BUNDLE } from '../worker.js';
import { closeAll } from './closeAll.js';
import { writtenFolders, type Context } from './context.js';
import { executePass } from './healing.js';
import { projectServer } from './server.js';
import { runningSwarm } from './swarmHandle.js';
import { startSweeper } from './sweeper.js';
import { connect } from './temporal.js';

/** One pass, by a worker on a queue of its own. It takes no other work, so a stopped run's cycles stay as they are. */
export async function sweepByHand(context: Context, project: Project, dryRun: boolean): Promise<SweepResult> {
  const { settings } = context;
  const secrets = secretsOf(context.env);
  // A run that starts meanwhile waits, and does not attach to a server which is about to stop.
  const release = tryLock(join(project.stateDir, 'run.lock'));
  const closers: (() => unknown)[] = [() => release?.()];
  try {
    assertRoom(project.stateDir);
    const server = await projectServer(context, project.stateDir);
    closers.push(() => server?.close());
    const { client, close } = await connect(context, server);
    closers.push(close);
    await runningSwarm(client, settings.taskQueue, project);
    const taskQueue = `${settings.taskQueue}-sweeper-${randomUUID().slice(0, 8)}`;
    const services: Services = {
      project,
      settings,
      client,
      provers: new Map(),
      worker: { id: taskQueue, active: new Map(), draining: false },
      report: context.report,
      folders: writtenFolders(context, project.root),
      landSaved: lander(project),
      interrupted: new AbortController().signal,
      observe: () => {},
      redact: (text) => redact(text, secrets),
    };
    const sweeper = await startSweeper(services, { taskQueue, workflowBundle: { codePath: WORKFLOW_BUNDLE } });
    closers.push(sweeper.stop);
    const request = { occasion: 'hand', dryRun } as const;
    const disk = await runSweeps({ ...services, ...request }, DISK_SWEEPS);
    const entries = [...disk.entries, ...(await executePass(services, taskQueue, request)).entries];
    return { summary: summarise(entries), entries };
  } finally {
    await closeAll(closers, context.report);
  }
}
