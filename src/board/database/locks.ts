import { randomUUID } from 'node:crypto';
import type { Board } from '../schema.js';

/** Takes or extends a turn, unless another holder has it. */
export async function takeTurn(board: Board, name: string, holder: string, ms: number): Promise<boolean> {
  const now = Date.now();
  const turn = { holder, until: now + ms };
  const taken = await board
    .insertInto('turns')
    .values({ name, ...turn })
    .onConflict((conflict) =>
      conflict
        .column('name')
        .doUpdateSet(turn)
        .where((row) => row('turns.holder', '=', holder).or('turns.until', '<=', now)),
    )
    .returning('name')
    .execute();
  return taken.length > 0;
}

export async function endTurn(board: Board, name: string, holder: string): Promise<void> {
  await board.deleteFrom('turns').where('name', '=', name).where('holder', '=', holder).execute();
}

/** How many milliseconds are left of whoever's turn it is. */
export async function turnLeft(board: Board, name: string): Promise<number> {
  const row = await board.selectFrom('turns').select('until').where('name', '=', name).executeTakeFirst();
  return Math.max(0, (row?.until ?? 0) - Date.now());
}

/** Does the work under a turn that is kept alive meanwhile, unless it is another's. Says whether it did. */
export async function inTurn(board: Board, name: string, ms: number, work: () => Promise<void>): Promise<boolean> {
  const holder = randomUUID();
  if (!(await takeTurn(board, name, holder, ms))) return false;
  // Work is never cut short. A failure to extend its lock is thrown when it ends.
  const failures: unknown[] = [];
  const extending = setInterval(
    () => void takeTurn(board, name, holder, ms).catch((error) => failures.push(error)),
    ms / 3,
  );
  try {
    await work();
  } finally {
    clearInterval(extending);
    await endTurn(board, name, holder);
  }
  if (failures.length > 0) throw failures[0];
  return true;
}
