export type TaskState = 'todo' | 'in-progress' | 'in-review' | 'done' | 'paused' | 'failed';

/** The states in which a cycle or a landing has the task. */
export const IN_FLIGHT: readonly TaskState[] = ['in-progress', 'in-review'];

/**
 * - `cycle`: the claim's current holder.
 * - `git`: the board, when it indexes a commit.
 * - `person`: a command.
 * - `sweep`: a sweep that moves work forward.
 * - `proven-sweep`: a sweep that holds the triple proof.
 */
export type Mover = 'cycle' | 'git' | 'person' | 'sweep' | 'proven-sweep';

/** Every move that a task can make, and who may make it. */
const MOVES: Record<TaskState, Partial<Record<TaskState, Mover[]>>> = {
  todo: { 'in-progress': ['cycle'], paused: ['person'], done: ['git'] },
  'in-progress': { 'in-review': ['cycle'], todo: ['cycle', 'proven-sweep'], paused: ['person', 'proven-sweep'] },
  'in-review': {
    done: ['git'],
    todo: ['git', 'proven-sweep'],
    paused: ['person', 'proven-sweep'],
    failed: ['proven-sweep'],
  },
  done: { todo: ['git'] },
  paused: { todo: ['person', 'proven-sweep'], 'in-review': ['person', 'sweep'], paused: ['person'], done: ['git'] },
  failed: { todo: ['person', 'proven-sweep'], 'in-review': ['person', 'sweep'], paused: ['person'], done: ['git'] },
};

export function mayMove(from: TaskState, to: TaskState, by: Mover): boolean {
  return MOVES[from][to]?.includes(by) ?? false;
}
