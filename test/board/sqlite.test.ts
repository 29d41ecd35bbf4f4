import { sql } from 'kysely';
import { eventsAfter, recordEvent } from '../../src/board/history/events.js';
import { openSqliteBoard } from '../../src/board/database/sqlite.js';
import { scratch } from '../support/scratch.js';

async function twoHandles() {
  const path = `${scratch()}/board.db`;
  return [await openSqliteBoard(path), await openSqliteBoard(path)];
}

const alone = (board, type, detail = {}) => recordEvent(board, type, null, detail);
const inTransaction = (board, ...event) => board.transaction().execute((trx) => alone(trx, ...event));
const typesOn = async (board) => (await eventsAfter(board, 0)).map(({ type }) => type);

describe.each([
  ['alone', alone],
  ['in a transaction', inTransaction],
])('a write %s', (_, write) => {
  test('that finds the board locked does not stop later ones from committing', async () => {
    const [board, other] = await twoHandles();
    await sql`pragma busy_timeout = 0`.execute(board);
    await other
      .transaction()
      .execute(() => expect(write(board, 'refused')).rejects.toMatchObject({ message: 'database is locked' }));
    await alone(board, 'first');
    await inTransaction(board, 'second');
    expect(await typesOn(other)).toEqual(['first', 'second']);
    await Promise.all([board.destroy(), other.destroy()]);
  });

  test('that finds the disk full says so, and leaves the board usable', async () => {
    const [board, other] = await twoHandles();
    await sql`pragma max_page_count = 1`.execute(board);
    await expect(write(board, 'refused', { text: 'x'.repeat(100_000) })).rejects.toMatchObject({
      message: 'database or disk is full',
    });
    await write(board, 'small');
    expect(await typesOn(other)).toEqual(['small']);
    await Promise.all([board.destroy(), other.destroy()]);
  });
});
