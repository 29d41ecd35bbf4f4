import type { Task } from '../board/schema.js';
import { readTask } from '../board/tasks/tasks.js';
import { diskQueue, type SweepScan, type Suspect, type SweepEntry, type SweepRequest } from '../core/sweep/sweep.js';
import type { Answer, Probe } from '../core/sweep/tripleProof.js';
import { backwardSweep, CATALOGUE } from '../sweeps/catalogue/index.js';
import { moveBack, type MoveRequest } from '../sweeps/moveBack.js';
import { deadSession, noRecentActivity, unusableWorktree } from '../sweeps/proofs.js';
import { runSweeps } from '../sweeps/runner.js';
import type { SweepContext } from '../sweeps/sweep.js';

async function probe<A extends Answer>(
  { project }: SweepContext,
  { goal }: Suspect,
  look: (task: Task) => Promise<A>,
): Promise<Probe & Partial<A>> {
  const task = await readTask(project.board, goal);
  if (!task) return { verdict: 'unknown', evidence: 'its task is gone' } as Probe & Partial<A>;
  return { ...(await look(task)), seen: { goal, version: task.version } };
}

export const SWEEP_ACTIVITIES = {
  /** Runs every sweep that needs no proof, and finds the tasks of those that do. */
  survey: (context: SweepContext, request: SweepRequest): Promise<SweepScan> =>
    runSweeps({ ...context, ...request }, CATALOGUE),

  proveDeadSession: (context: SweepContext, suspect: Suspect): Promise<Probe> =>
    probe(context, suspect, (task) => deadSession(context, task)),

  /** A worker that cannot see the worktree names the queue of those that can. */
  async proveUnusableWorktree(context: SweepContext, suspect: Suspect): Promise<Probe & { askQueue?: string }> {
    const { askDisk, ...answer } = await probe(context, suspect, (task) => unusableWorktree(context, task));
    return askDisk ? { ...answer, askQueue: diskQueue(context.settings.taskQueue, askDisk) } : answer;
  },

  proveNoRecentActivity: (context: SweepContext, suspect: Suspect): Promise<Probe> =>
    probe(context, suspect, (task) =>
      noRecentActivity(context.project.board, task, backwardSweep(suspect.stage).grace(context.settings)),
    ),

  /** Moves the task if its three proofs hold, or records why not. */
  decide: (context: SweepContext, request: MoveRequest): Promise<SweepEntry> =>
    moveBack(context, backwardSweep(request.suspect.stage), request),
};
