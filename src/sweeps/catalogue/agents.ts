import type { Task } from '../../board/schema.js';
import { quietTasks } from '../../board/tasks/tasks.js';
import { lapsedWorkers, liveWorkers, retireWorker } from '../../board/tasks/workers.js';
import { describeOwner } from '../proofs/session.js';
import { mending, type Finding, type Pass } from '../sweep.js';

type Stray = Finding & { close(): Promise<unknown> };

/** Temporal retries a workflow task for ever, as when a new release cannot replay an old history. */
const WEDGED_TRIES = 4;
const WORKFLOW_QUEUE = 1;
const MAX_DESCRIBED = 100;

async function isServed({ client, project, settings }: Pass, name: string): Promise<boolean> {
  const { namespace } = client.options;
  const queue = await client.workflowService.describeTaskQueue({
    namespace,
    taskQueue: { name },
    taskQueueType: WORKFLOW_QUEUE,
  });
  const live = await liveWorkers(project.board, settings.leaseSeconds);
  return queue.pollers.some(({ identity }) => live.some(({ id }) => id === identity));
}

/** A cycle that Temporal calls running, and that can never take another step. Ending it moves no task. */
async function wedged(pass: Pass, task: Task): Promise<Stray[]> {
  const cycle = task.lease_until > Date.now() ? undefined : await describeOwner(pass, task);
  if (cycle?.status.name !== 'RUNNING') return [];
  const { workflowId, runId, taskQueue, raw } = cycle;
  const ended = (reason: string): Stray[] => [
    { goal: task.goal, reason, close: () => pass.client.workflow.getHandle(workflowId, runId).terminate(reason) },
  ];
  if ((raw.pendingWorkflowTask?.attempt ?? 0) >= WEDGED_TRIES) return ended(`No worker can replay ${workflowId}.`);
  // By hand, the queue in the settings may not be the one that the project is run with.
  if (pass.occasion === 'hand' || taskQueue === pass.settings.taskQueue || (await isServed(pass, taskQueue))) return [];
  return ended(`${workflowId} waits on the task queue ${taskQueue}, which no worker serves.`);
}

/** Cycles that are still at work on a goal which someone else has settled. */
async function outrun({ project, client }: Pass): Promise<Stray[]> {
  const tasks = await project.board
    .selectFrom('tasks')
    .innerJoin('goals', 'goals.id', 'tasks.goal')
    .select(['goal', 'owner', 'outcome'])
    .where('state', '=', 'in-progress')
    .where('lease_until', '>', Date.now())
    .where('outcome', 'in', ['proved', 'refuted'])
    .execute();
  return tasks.map(({ goal, owner, outcome }) => ({
    goal,
    reason: `It is already ${outcome}, so ${owner} is cancelled.`,
    close: () => client.workflow.getHandle(owner!).cancel(),
  }));
}

export const reconcileAgents = mending({
  stage: 'reconcile-agents',
  direction: 'reconcile',
  async find(pass) {
    const { project, settings } = pass;
    const { board } = project;
    const lapsed = await lapsedWorkers(board, settings.leaseSeconds + settings.diskGraceSeconds);
    const quiet = await quietTasks(board, ['in-progress'], settings.progressGraceSeconds);
    const strays = await Promise.all([
      outrun(pass),
      ...quiet.slice(0, MAX_DESCRIBED).map((task) => wedged(pass, task)),
    ]);
    const gone = lapsed.map((id) => ({
      goal: null,
      reason: `The worker ${id} is gone.`,
      close: () => retireWorker(board, id),
    }));
    return [...strays.flat(), ...gone];
  },
  act: (_, strays) => Promise.all(strays.map((stray) => stray.close())),
});
