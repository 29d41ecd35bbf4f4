import type { SelectQueryBuilder } from 'kysely';
import type { Ticket } from '../../core/cycle/cycle.js';
import { IN_FLIGHT, mayMove, type Mover, type TaskState } from '../../core/cycle/lifecycle.js';
import type { Settings } from '../../core/settings/index.js';
import { answersOf, covers, type TripleProof } from '../../core/sweep/tripleProof.js';
import { recordEvent } from '../history/events.js';
import type { Board, Schema, Task } from '../schema.js';

/** The claim has passed on, so its former holder may write nothing. */
export class Superseded extends Error {
  override readonly name = 'Superseded';

  constructor(readonly goal: string) {
    super(`The claim on ${goal} has been taken back.`);
  }
}

export type TaskPatch = Partial<Omit<Task, 'goal' | 'state' | 'token' | 'version'>>;

const UNOWNED = { owner: null, owner_run: null, worker: null, worktree: null, claim: null, lease_until: 0 };

export async function readTask(board: Board, goal: string): Promise<Task | undefined> {
  return board.selectFrom('tasks').selectAll().where('goal', '=', goal).executeTakeFirst();
}

/**
 * A goal's task, which starts in `todo`. Its tokens count up from the time in milliseconds, so that a ticket from a
 * board that was lost is worthless on the one that replaces it.
 */
export async function ensureTask(trx: Board, goal: string): Promise<Task> {
  await trx
    .insertInto('tasks')
    .values({ goal, state: 'todo', token: Date.now(), version: 0, clock: Date.now(), ...UNOWNED })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
  return (await readTask(trx, goal))!;
}

async function update(trx: Board, seen: Task, change: Partial<Task>): Promise<Task | undefined> {
  return trx
    .updateTable('tasks')
    .set({ clock: Date.now(), ...change, version: seen.version + 1 })
    .where('goal', '=', seen.goal)
    .where('version', '=', seen.version)
    .returningAll()
    .executeTakeFirst();
}

/**
 * The one place where a task changes state. Nothing moves if the task has been written since it was `seen`. Any move
 * but a cycle's own into review ends the claim before it, by raising the fencing token. A sweep moves
 * a task backward only by handing over the triple proof for it.
 */
export async function moveTask(
  trx: Board,
  seen: Task,
  to: TaskState,
  mover: Exclude<Mover, 'proven-sweep'> | TripleProof,
  patch: TaskPatch = {},
): Promise<Task | undefined> {
  const proof = typeof mover === 'object' && covers(mover, seen) ? mover : undefined;
  const by = (typeof mover === 'object' ? 'proven-sweep' : mover) as Mover;
  if (by === 'proven-sweep' && !proof)
    throw new Error(`A sweep may not move ${seen.goal} back without its triple proof.`);
  if (!mayMove(seen.state, to, by)) throw new Error(`A ${by} may not move ${seen.goal} from ${seen.state} to ${to}.`);
  const keepsClaim = by === 'cycle' && to === 'in-review';
  const moved = await update(trx, seen, {
    ...(keepsClaim ? {} : { ...UNOWNED, token: seen.token + 1 }),
    held_by: null,
    ...patch,
    state: to,
  });
  if (!moved) return undefined;
  const proofs = proof && answersOf(proof.probes);
  await recordEvent(trx, 'task:moved', seen.goal, { from: seen.state, to, by, token: moved.token, proofs });
  return moved;
}

/** Runs `work` in a transaction in which the ticket is the goal's current claim, and moves the task's clock. */
export async function whileClaimed<T>(
  board: Board,
  ticket: Ticket,
  patch: TaskPatch,
  work: (trx: Board, task: Task) => Promise<T>,
): Promise<T> {
  return board.transaction().execute(async (trx) => {
    const seen = await readTask(trx, ticket.goal);
    const task = seen?.token === ticket.token ? await update(trx, seen, patch) : undefined;
    if (!task) throw new Superseded(ticket.goal);
    return work(trx, task);
  });
}

/** A query for the goals that a cycle or a landing has. */
export function goalsInFlight(board: Board): SelectQueryBuilder<Schema, 'tasks', { goal: string }> {
  return board.selectFrom('tasks').select('goal').where('state', 'in', IN_FLIGHT);
}

export async function tasksInFlight(board: Board): Promise<Task[]> {
  return board.selectFrom('tasks').selectAll().where('state', 'in', IN_FLIGHT).orderBy('goal').execute();
}

/** The tasks in these states that have not been written for this long, oldest first. One index range for each state. */
export async function quietTasks(board: Board, states: TaskState[], seconds: number): Promise<Task[]> {
  return board
    .selectFrom('tasks')
    .selectAll()
    .where('state', 'in', states)
    .where('clock', '<=', Date.now() - seconds * 1000)
    .orderBy('clock')
    .execute();
}

/** The tasks in flight that have been quiet for longer than their state's grace. */
export async function stalledTasks(board: Board, settings: Settings): Promise<Task[]> {
  const inProgress = await quietTasks(board, ['in-progress'], settings.progressGraceSeconds);
  return [...inProgress, ...(await quietTasks(board, ['in-review'], settings.reviewGraceSeconds))];
}
