import { recordOnce } from '../../board/history/repeats.js';
import type { Task } from '../../board/schema.js';
import { readTask } from '../../board/tasks/tasks.js';
import { deadSession, INCOMPLETE, noRecentActivity } from '../proofs.js';
import type { AnnotationSweep, Anomaly, RepairSweep, SweepPass } from '../sweep.js';
import { classify, listWorktrees, saveAndClear, worktreeName } from '../worktrees.js';

interface OnDisk {
  name: string;
  goal: string;
  /** Absent when the claim that it was made for is over. */
  task: Task | undefined;
}

async function onDisk({ project }: SweepPass): Promise<OnDisk[]> {
  const worktrees = await listWorktrees(project.stateDir);
  return Promise.all(
    worktrees.map(async ({ name, goal }) => {
      const task = await readTask(project.board, goal);
      return { name, goal, task: task && worktreeName(task) === name ? task : undefined };
    }),
  );
}

/** Clearing a worktree makes the second proof hold, so it needs the other two. */
async function isAbandoned(pass: SweepPass, task: Task): Promise<boolean> {
  const quiet = await noRecentActivity(pass.project.board, task, pass.settings.progressGraceSeconds);
  return quiet.verdict === 'holds' && (await deadSession(pass, task)).verdict === 'holds';
}

export const orphanDetected: AnnotationSweep = {
  stages: ['orphan-detected'],
  kind: 'annotation',
  async find(pass) {
    const orphans = [];
    for (const { name, goal, task } of await onDisk(pass)) {
      if (!task || !(await isAbandoned(pass, task)) || (await classify(pass.project.stateDir, name)) !== 'usable')
        continue;
      orphans.push({ goal, reason: `Its cycle is gone, and work/${name} is still usable.` });
    }
    return orphans;
  },
};

/** A live cycle's next try replaces a corrupt worktree. This event fails the third proof for a grace, to give it time. */
async function noteIfIncomplete(pass: SweepPass, task: Task, name: string): Promise<void> {
  const { board, stateDir } = pass.project;
  if (pass.dryRun || task.lease_until > Date.now() || (await classify(stateDir, name)) !== 'corrupt') return;
  if ((await deadSession(pass, task)).verdict === 'holds') return;
  await recordOnce(board, INCOMPLETE, task.goal, name, { worktree: name });
}

export const reconcileWorktrees: RepairSweep<Anomaly & { name: string }> = {
  stages: ['reconcile-worktrees'],
  kind: 'repair',
  async find(pass) {
    const dead = [];
    for (const { name, goal, task } of await onDisk(pass)) {
      if (task && !(await isAbandoned(pass, task))) await noteIfIncomplete(pass, task, name);
      else dead.push({ goal, name, reason: `work/${name} has no live cycle, and goes to saved/.` });
    }
    return dead;
  },
  async act({ project }, found) {
    for (const { name } of found) await saveAndClear(project.stateDir, name);
  },
};
