import { randomUUID } from 'node:crypto';
import { readMeta, writeMeta } from './meta.js';
import type { Board } from './schema.js';

/** The span in which a goal is handled once, and has one budget. */
export interface Session {
  id: string;
  /** The settings that it was begun with. */
  kind: string;
  began: number;
  ended: boolean;
}

export async function currentSession(board: Board): Promise<Session | undefined> {
  const saved = await readMeta(board, 'session');
  return saved === undefined ? undefined : (JSON.parse(saved) as Session);
}

const DAY_MS = 24 * 60 * 60 * 1000;

/** Resumes a session of this kind that was cut short, so that no goal is demoted twice for it; else begins one. */
export async function enterSession(board: Board, kind: string, lengthMs = DAY_MS): Promise<Session> {
  return board.transaction().execute(async (trx) => {
    const last = await currentSession(trx);
    if (last && !last.ended && last.kind === kind && Date.now() - last.began < lengthMs) return last;
    const session = { id: randomUUID(), kind, began: Date.now(), ended: false };
    await trx.updateTable('goals').set({ handled: 0 }).where('handled', '=', 1).execute();
    await trx.deleteFrom('spending').execute();
    await writeMeta(trx, 'session', JSON.stringify(session));
    return session;
  });
}

export async function endSession(board: Board, session: Session): Promise<void> {
  await writeMeta(board, 'session', JSON.stringify({ ...session, ended: true }));
}
