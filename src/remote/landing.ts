import { setTimeout as sleep } from 'node:timers/promises';
import { savedResults, waitingRuns } from '../board/tasks/results.js';
import type { Board } from '../board/schema.js';
import { inTurn } from '../board/database/locks.js';
import type { Result } from '../core/cycle/result.js';
import type { RemoteClaims } from './claims.js';

export interface Way {
  claims: RemoteClaims;
  leaseMs: number;
  /** Sends results towards the target branch. */
  send(results: Result[]): Promise<void>;
}

const POLL_MS = 100;

/**
 * Sees to the results that wait now, whichever pod saved them, and says how many there were. Pods take turns, so that
 * one push carries what all have saved meanwhile. Safety rests on the remote's refusal of a stale push, not on the turn.
 */
export async function landOnRemote(board: Board, { claims, leaseMs, send }: Way): Promise<number> {
  const owed = await waitingRuns(board);
  const sent = new Set<string>();
  const taken: Result[] = [];
  const unsent = async (): Promise<string[]> => (await waitingRuns(board)).filter((run) => !sent.has(run));

  async function sendWaiting(): Promise<void> {
    await claims.look();
    const runs = await unsent();
    for (const run of runs) sent.add(run);
    const batch = await savedResults(board, runs);
    taken.push(...batch);
    await send(batch);
  }

  try {
    for (let left = new Set(await unsent()); owed.some((run) => left.has(run)); left = new Set(await unsent())) {
      if (!(await inTurn(board, 'landing', leaseMs, sendWaiting))) await sleep(POLL_MS);
    }
  } finally {
    await Promise.all(taken.map(({ goal }) => claims.withdraw(goal)));
  }
  return new Set([...owed, ...sent]).size;
}
