export type TaskState = 'todo' | 'in-progress' | 'in-review' | 'done' | 'paused' | 'failed';

/**
 * - `cycle`: the claim's current holder.
 * - `git`: the board following what has landed.
 * - `person`: a command.
 * - `sweep`: a sweep that moves work forward.
 * - `proven-sweep`: a sweep that holds the triple proof.
 */
export type Mover = 'cycle' | 'git' | 'person' | 'sweep' | 'proven-sweep';

/** Every move that a task can make, and who may make it. */
const MOVES: Record<TaskState, Partial<Record<TaskState, Mover[]>>> = {
  todo: { 'in-progress': ['cycle'], paused: ['person'] },
  'in-progress': { 'in-review': ['cycle'], todo: ['cycle', 'proven-sweep'], paused: ['person'] },
  'in-review': { done: ['git'], todo: ['git'], paused: ['person'] },
  done: { todo: ['git'] },
  paused: { todo: ['person'], 'in-review': ['person'] },
  failed: { todo: ['person'] },
};

export function mayMove(from: TaskState, to: TaskState, by: Mover): boolean {
  return MOVES[from][to]?.includes(by) ?? false;
}
