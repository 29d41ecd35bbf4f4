import type { Task } from '../../board/schema.js';
import { quietTasks } from '../../board/tasks/tasks.js';
import { lapsedWorkers, liveWorkers, retireWorker } from '../../board/tasks/workers.js';
import { describeOwner } from '../proofs.js';
import type { Anomaly, RepairSweep, SweepPass } from '../sweep.js';

/** A cycle or a worker that should be ended, with the call that ends it. */
type Leftover = Anomaly & { close(): Promise<unknown> };

/** Temporal would retry a failing workflow task for ever, as when a new release cannot replay an old history. */
const MAX_WORKFLOW_TASK_TRIES = 4;
/** Temporal's `TASK_QUEUE_TYPE_WORKFLOW`. */
const WORKFLOW_QUEUE = 1;
const MAX_DESCRIBED = 100;

async function isServed({ client, project, settings }: SweepPass, name: string): Promise<boolean> {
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
async function stuckCycle(pass: SweepPass, task: Task): Promise<Leftover[]> {
  const cycle = task.lease_until > Date.now() ? undefined : await describeOwner(pass, task);
  if (cycle?.status.name !== 'RUNNING') return [];
  const { workflowId, runId, taskQueue, raw } = cycle;
  const ended = (reason: string): Leftover[] => [
    { goal: task.goal, reason, close: () => pass.client.workflow.getHandle(workflowId, runId).terminate(reason) },
  ];
  if ((raw.pendingWorkflowTask?.attempt ?? 0) >= MAX_WORKFLOW_TASK_TRIES)
    return ended(`No worker can replay ${workflowId}.`);
  // By hand, the queue in the settings may not be the one that the project is run with.
  if (pass.occasion === 'hand' || taskQueue === pass.settings.taskQueue || (await isServed(pass, taskQueue))) return [];
  return ended(`${workflowId} waits on the task queue ${taskQueue}, which no worker serves.`);
}

/** Cycles that are still at work on a goal which someone else has settled. */
async function needlessCycles({ project, client }: SweepPass): Promise<Leftover[]> {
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

export const reconcileAgents: RepairSweep<Leftover> = {
  stages: ['reconcile-agents'],
  kind: 'repair',
  async find(pass) {
    const { project, settings } = pass;
    const { board } = project;
    const lapsed = await lapsedWorkers(board, settings.leaseSeconds + settings.diskGraceSeconds);
    const quiet = await quietTasks(board, ['in-progress'], settings.progressGraceSeconds);
    const leftovers = await Promise.all([
      needlessCycles(pass),
      ...quiet.slice(0, MAX_DESCRIBED).map((task) => stuckCycle(pass, task)),
    ]);
    const gone = lapsed.map((id) => ({
      goal: null,
      reason: `The worker ${id} is gone.`,
      close: () => retireWorker(board, id),
    }));
    return [...leftovers.flat(), ...gone];
  },
  act: (_, leftovers) => Promise.all(leftovers.map((one) => one.close())),
};
