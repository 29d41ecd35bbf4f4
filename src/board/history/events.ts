import type { Board } from '../schema.js';

export interface BoardEvent {
  id: number;
  at: number;
  goal: string | null;
  type: string;
  detail: Record<string, unknown>;
}

export async function recordEvent(board: Board, type: string, goal: string | null, detail: object = {}): Promise<void> {
  await board
    .insertInto('events')
    .values({ at: Date.now(), goal, type, detail: JSON.stringify(detail) })
    .execute();
}

const PAGE = 1000;

/** The next page of events after the one with this id, oldest first. */
export async function eventsAfter(board: Board, after: number, goal?: string): Promise<BoardEvent[]> {
  const rows = await board
    .selectFrom('events')
    .selectAll()
    .where('id', '>', after)
    .$if(goal !== undefined, (query) => query.where('goal', '=', goal!))
    .orderBy('id')
    .limit(PAGE)
    .execute();
  return rows.map((row) => ({ ...row, detail: JSON.parse(row.detail) as BoardEvent['detail'] }));
}

export async function lastEventId(board: Board): Promise<number> {
  return (await board.selectFrom('events').select('id').orderBy('id', 'desc').limit(1).executeTakeFirst())?.id ?? 0;
}

/** Whether a goal has had an event of this type in the last so many seconds. */
export async function hasRecentEvent(board: Board, type: string, goal: string, seconds: number): Promise<boolean> {
  const row = await board
    .selectFrom('events')
    .select('id')
    .where('goal', '=', goal)
    .where('type', '=', type)
    .where('at', '>', Date.now() - seconds * 1000)
    .limit(1)
    .executeTakeFirst();
  return row !== undefined;
}
