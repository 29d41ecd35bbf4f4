import type { Task } from '../../board/schema.js';
import { diskOfWorker } from '../../board/tasks/workers.js';
import type { Answer } from '../../core/sweep/tripleProof.js';
import type { SweepContext } from '../sweep.js';
import { classify, diskId, worktreeName } from '../worktrees.js';

/** An answer, or the disk whose workers can give one. */
export type WorktreeAnswer = Answer & { askDisk?: string };

type Place = Pick<SweepContext, 'project' | 'settings'>;

/** Nothing when the task's worktree would be on this disk. A SQLite board's workers all share one. */
async function fromAfar({ project, settings }: Place, task: Task): Promise<WorktreeAnswer | undefined> {
  if (settings.databaseUrl === undefined || task.worker === null) return undefined;
  const owner = await diskOfWorker(project.board, task.worker);
  if (owner?.disk === diskId(project.stateDir)) return undefined;
  const gone = (Date.now() - Math.max(owner?.seenAt ?? 0, task.clock)) / 1000;
  const limit = settings.leaseSeconds + settings.diskGraceSeconds;
  if (gone >= limit)
    return { verdict: 'holds', evidence: `${task.worker} and its disk have been gone for ${Math.floor(gone)} s` };
  const evidence = `only ${task.worker} can see its disk, which counts as gone after ${limit} s`;
  return { verdict: 'unknown', evidence, ...(owner?.disk && { askDisk: owner.disk }) };
}

/** The second proof, as seen from the disk that the worktree is on. */
export async function unusableWorktree(place: Place, task: Task): Promise<WorktreeAnswer> {
  const afar = task.worktree === null ? undefined : await fromAfar(place, task);
  if (afar) return afar;
  const name = worktreeName(task);
  const condition = await classify(place.project.stateDir, name);
  const unrecorded = task.worktree === null && condition === 'missing';
  const evidence = unrecorded ? 'none is recorded, and none is on disk' : `work/${name} is ${condition}`;
  return { verdict: condition === 'usable' ? 'fails' : 'holds', evidence };
}
