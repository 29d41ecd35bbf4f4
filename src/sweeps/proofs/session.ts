import type { Client } from '@temporalio/client';
import type { Task } from '../../board/schema.js';
import { liveWorkers } from '../../board/tasks/workers.js';
import type { Answer } from '../../core/sweep/tripleProof.js';
import type { SweepContext } from '../sweep.js';

type Description = Awaited<ReturnType<ReturnType<Client['workflow']['getHandle']>['describe']>>;

/** The workflow that holds a task's claim. Nothing when there is none, or Temporal has no record of it. */
export async function describeOwner(
  { client, settings }: Pick<SweepContext, 'client' | 'settings'>,
  task: Task,
): Promise<Description | undefined> {
  const { owner } = task;
  if (owner === null) return undefined;
  try {
    // The latest run, since one that a person has reset goes on with the same claim.
    const describe = (): Promise<Description> => client.workflow.getHandle(owner).describe();
    return await client.withDeadline(Date.now() + settings.probeSeconds * 1000, describe);
  } catch (error) {
    if ((error as Error).name === 'WorkflowNotFoundError') return undefined;
    throw error;
  }
}

/** The first proof: the lease has lapsed, no live worker lists the task, and Temporal is not running its cycle. */
export async function deadSession(
  { project, settings, client }: Pick<SweepContext, 'project' | 'settings'> & { client: Client | undefined },
  task: Task,
): Promise<Answer> {
  const fails = (evidence: string): Answer => ({ verdict: 'fails', evidence });
  const lease = task.lease_until - Date.now();
  if (lease > 0) return fails(`its lease has ${Math.ceil(lease / 1000)} s to run`);
  const worker = (await liveWorkers(project.board, settings.leaseSeconds)).find(({ active }) =>
    active.includes(task.goal),
  );
  if (worker) return fails(`the worker ${worker.id} is running it`);
  if (task.owner === null) return { verdict: 'holds', evidence: 'no cycle holds it, and no worker lists it' };
  if (!client) return { verdict: 'unknown', evidence: `no Temporal server is running to ask about ${task.owner}` };

  const status = (await describeOwner({ client, settings }, task))?.status.name ?? 'unknown to Temporal';
  const evidence = `${task.owner} is ${status.replace(/^[A-Z_]+$/, (name) => name.toLowerCase().replaceAll('_', ' '))}`;
  const ended = ['COMPLETED', 'FAILED', 'CANCELLED', 'TERMINATED', 'TIMED_OUT', 'unknown to Temporal'].includes(status);
  return ended
    ? { verdict: 'holds', evidence: `${evidence}, its lease has lapsed, and no worker lists it` }
    : fails(evidence);
}
