import type { Task } from '../../board/schema.js';
import { readTask } from '../../board/tasks/tasks.js';
import { INCOMPLETE, noRecentActivity } from '../proofs/activity.js';
import { deadSession } from '../proofs/session.js';
import { recordOnce } from '../runner.js';
import { mending, type AnnotatingSweep, type Pass } from '../sweep.js';
import { classify, listWorktrees, saveAndClear, worktreeName } from '../worktrees.js';

interface OnDisk {
  name: string;
  goal: string;
  /** Absent when the claim that it was made for is over. */
  task: Task | undefined;
}

async function onDisk({ project }: Pass): Promise<OnDisk[]> {
  const worktrees = await listWorktrees(project.stateDir);
  return Promise.all(
    worktrees.map(async ({ name, goal }) => {
      const task = await readTask(project.board, goal);
      return { name, goal, task: task && worktreeName(task) === name ? task : undefined };
    }),
  );
}

/** Clearing a worktree makes the second proof hold, so it needs the other two. */
async function isAbandoned(pass: Pass, task: Task): Promise<boolean> {
  const quiet = await noRecentActivity(pass.project.board, task, pass.settings.progressGraceSeconds);
  return quiet.verdict === 'holds' && (await deadSession(pass, task)).verdict === 'holds';
}

export const orphanDetected: AnnotatingSweep = {
  stage: 'orphan-detected',
  direction: 'annotation',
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

/** A worktree that is broken under a cycle which is between two tries: the next makes it again, and gets time to. */
async function noteIfIncomplete(pass: Pass, task: Task, name: string): Promise<void> {
  const { board, stateDir } = pass.project;
  if (pass.dryRun || task.lease_until > Date.now() || (await classify(stateDir, name)) !== 'corrupt') return;
  if ((await deadSession(pass, task)).verdict === 'holds') return;
  await recordOnce(board, INCOMPLETE, task.goal, name, { worktree: name });
}

export const reconcileWorktrees = mending({
  stage: 'reconcile-worktrees',
  direction: 'reconcile',
  async find(pass) {
    const dead = [];
    for (const { name, goal, task } of await onDisk(pass)) {
      if (task && !(await isAbandoned(pass, task))) await noteIfIncomplete(pass, task, name);
      else dead.push({ goal, name, reason: `work/${name} has no live cycle, and goes to saved/.` });
    }
    return dead;
  },
  async act({ project }, findings) {
    for (const { name } of findings) await saveAndClear(project.stateDir, name);
  },
});
