import Database from 'libsql/promise';
import { messageOf } from '../core/errors.js';

/**
 * Runs queries on a SQLite file, each of which should give only true values. Gives what is wrong, if anything.
 *
 * A prepared statement would keep the file open until it is collected, and would run on the thread that heartbeats. So
 * this uses `exec`, which gives no rows, and has a false value break a constraint.
 */
export async function checkSqlite(path: string, queries: string[]): Promise<string | undefined> {
  const inserts = queries.map((query) => `insert into answers ${query}`);
  const database = new Database(path, { timeout: 4000 });
  try {
    await database.exec(['create temp table answers (holds not null check (holds))', ...inserts].join(';'));
    return undefined;
  } catch (error) {
    const { code = '' } = error as { code?: string };
    if (code.startsWith('SQLITE_CONSTRAINT')) return 'it fails its integrity check';
    if (/^SQLITE_(?:CORRUPT|NOTADB|ERROR)/.test(code)) return messageOf(error);
    throw error;
  } finally {
    database.close();
  }
}
