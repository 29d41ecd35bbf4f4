import { setTimeout as sleep } from 'node:timers/promises';
import { savedResults, waitingRuns } from '../board/tasks/results.js';
import type { Board } from '../board/schema.js';
import { withBoardLock } from '../board/database/locks.js';
import type { Result } from '../core/cycle/result.js';
import type { Claims } from './claims.js';

const POLL_MS = 100;

/**
 * Sends the results that wait now, whichever pod saved them, and says how many there were. The lock lets one push
 * carry what all pods have saved meanwhile. It is not needed for safety, since the remote refuses a stale push.
 */
export async function landOnRemote(
  board: Board,
  claims: Claims,
  leaseMs: number,
  send: (results: Result[]) => Promise<void>,
): Promise<number> {
  const waiting = await waitingRuns(board);
  const sent = new Set<string>();
  const taken: Result[] = [];
  const unsent = async (): Promise<string[]> => (await waitingRuns(board)).filter((run) => !sent.has(run));

  async function sendWaiting(): Promise<void> {
    await claims.refresh();
    const runs = await unsent();
    for (const run of runs) sent.add(run);
    const batch = await savedResults(board, runs);
    taken.push(...batch);
    await send(batch);
  }

  try {
    for (let left = new Set(await unsent()); waiting.some((run) => left.has(run)); left = new Set(await unsent())) {
      if (!(await withBoardLock(board, 'landing', leaseMs, sendWaiting))) await sleep(POLL_MS);
    }
  } finally {
    await Promise.all(taken.map(({ goal }) => claims.withdraw(goal)));
  }
  return new Set([...waiting, ...sent]).size;
}
