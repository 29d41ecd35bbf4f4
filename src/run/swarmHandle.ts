import { setTimeout as sleep } from 'node:timers/promises';
import {
  WorkflowExecutionAlreadyStartedError,
  WorkflowNotFoundError,
  type Client,
  type WorkflowHandle,
} from '@temporalio/client';
import { swarmId, type SwarmInput, type SwarmResult } from '../core/cycle/cycle.js';
import { UsageError } from '../core/errors.js';
import type { Project } from '../project/project.js';
import { resultOf, untilAnswered } from './outages.js';

export interface SwarmMemo {
  project: string;
  standing: boolean;
}

/** The swarm that is running on this task queue, if one is. Refuses a queue that serves another project. */
export async function runningSwarm(
  client: Client,
  taskQueue: string,
  project: Project,
): Promise<SwarmMemo | undefined> {
  try {
    const { status, memo } = await untilAnswered(() => client.workflow.getHandle(swarmId(taskQueue)).describe());
    if (status.name !== 'RUNNING') return undefined;
    if (memo?.project === project.id) return memo as unknown as SwarmMemo;
  } catch (error) {
    if (error instanceof WorkflowNotFoundError) return undefined;
    throw error;
  }
  throw new UsageError(
    `The task queue "${taskQueue}" belongs to another project. Set UNSORRY_TASK_QUEUE to another name, ` +
      `or end that swarm: temporal workflow terminate --workflow-id ${swarmId(taskQueue)}`,
  );
}

/** Starts the standing swarm unless a swarm is running. However many workers call this at once, one results. */
export async function ensureSwarm(client: Client, taskQueue: string, project: Project): Promise<void> {
  if (await runningSwarm(client, taskQueue, project)) return;
  await untilAnswered(() =>
    client.workflow.start('swarm', {
      taskQueue,
      workflowId: swarmId(taskQueue),
      workflowIdConflictPolicy: 'USE_EXISTING',
      // A starved worker must be able to replay the history within this, or the swarm would never get another task done.
      workflowTaskTimeout: '30 seconds',
      memo: { project: project.id, standing: true } satisfies SwarmMemo,
      args: [{ standing: true } satisfies SwarmInput],
    }),
  );
  // The one that won may be another project's.
  await runningSwarm(client, taskQueue, project);
}

type Swarm = (input: SwarmInput) => Promise<SwarmResult>;

/** How long stopped cycles get to release their goals. Any that have not are resumed by the next run. */
const WIND_DOWN_MS = 4000;

function unlessEnded(error: unknown): void {
  if (!(error instanceof WorkflowNotFoundError)) throw error;
}

/** Runs a swarm to its end. One that a killed run left behind is replaced, and its cycles go on. */
export async function runSwarm(
  client: Client,
  taskQueue: string,
  project: Project,
  input: SwarmInput,
  interrupted: AbortSignal,
): Promise<SwarmResult> {
  const start = (workflowIdConflictPolicy: 'FAIL' | 'TERMINATE_EXISTING'): Promise<WorkflowHandle<Swarm>> =>
    untilAnswered(() =>
      client.workflow.start<Swarm>('swarm', {
        taskQueue,
        workflowId: swarmId(taskQueue),
        workflowIdConflictPolicy,
        memo: { project: project.id, standing: false } satisfies SwarmMemo,
        args: [input],
      }),
    );
  const handle = await start('FAIL').catch(async (error: unknown) => {
    if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
    await runningSwarm(client, taskQueue, project);
    return start('TERMINATE_EXISTING');
  });
  const over = new AbortController();
  const windDown = async (): Promise<SwarmResult> => {
    if (!interrupted.aborted) {
      await new Promise((resolve) => interrupted.addEventListener('abort', resolve, { signal: over.signal }));
    }
    await handle.signal('stop').catch(unlessEnded);
    await sleep(WIND_DOWN_MS, undefined, { signal: over.signal });
    await handle.terminate('The run was stopped.').catch(unlessEnded);
    return { ended: 'interrupted', faults: [] };
  };
  try {
    return await Promise.race([resultOf(handle), windDown()]);
  } catch (error) {
    if (!(error instanceof WorkflowNotFoundError)) throw error;
  } finally {
    over.abort();
  }
  // The server has come back without its database. Sweeps free the claims of the cycles that were lost with it.
  return runSwarm(client, taskQueue, project, input, interrupted);
}
