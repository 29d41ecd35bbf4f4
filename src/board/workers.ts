import type { Board } from './schema.js';

export interface WorkerState {
  id: string;
  slots: number;
  /** The goals that it is running a step of. */
  active: string[];
}

export async function announceWorker(board: Board, { id, slots, active }: WorkerState): Promise<void> {
  const row = { seen_at: Date.now(), slots, active: JSON.stringify(active) };
  await board
    .insertInto('workers')
    .values({ id, ...row })
    .onConflict((conflict) => conflict.column('id').doUpdateSet(row))
    .execute();
}

export async function retireWorker(board: Board, id: string): Promise<void> {
  await board.deleteFrom('workers').where('id', '=', id).execute();
}

export async function liveWorkers(board: Board, leaseSeconds: number): Promise<WorkerState[]> {
  const since = Date.now() - leaseSeconds * 1000;
  const rows = await board.selectFrom('workers').selectAll().where('seen_at', '>=', since).orderBy('id').execute();
  return rows.map(({ id, slots, active }) => ({ id, slots, active: JSON.parse(active) as string[] }));
}
