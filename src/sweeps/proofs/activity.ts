import { hasRecentEvent } from '../../board/history/events.js';
import type { Board, Task } from '../../board/schema.js';
import type { Answer } from '../../core/sweep/tripleProof.js';

export const INCOMPLETE = 'worktree:incomplete-detected';

/** The third proof. It reads the task's clock, which only the claim's holder moves, and never its log lines. */
export async function noRecentActivity(board: Board, task: Task, graceSeconds: number): Promise<Answer> {
  const quiet = (Date.now() - task.clock) / 1000;
  const evidence = `quiet for ${Math.floor(quiet)} s, with a grace of ${graceSeconds} s`;
  if (quiet < graceSeconds) return { verdict: 'fails', evidence };
  if (await hasRecentEvent(board, INCOMPLETE, task.goal, graceSeconds)) {
    return { verdict: 'fails', evidence: `its worktree was found incomplete in the last ${graceSeconds} s` };
  }
  return { verdict: 'holds', evidence };
}
