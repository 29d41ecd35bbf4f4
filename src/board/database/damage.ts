import { statSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import Database from 'libsql/promise';
import { InfrastructureError, messageOf } from '../../core/errors.js';
import { withLock } from '../../tools/lock.js';

/** The board's file is gone or damaged. Opening the project again rebuilds it from git. */
export class BoardLost extends InfrastructureError {
  constructor(message: string) {
    super(message, { fatal: true });
  }
}

export function isDamage(error: unknown): boolean {
  return /^SQLITE_(CORRUPT|NOTADB)/.test((error as { code?: string }).code ?? '');
}

/** Tells a file from one that has since taken its name. */
export function identity(path: string): bigint | undefined {
  return statSync(path, { throwIfNoEntry: false, bigint: true })?.ino;
}

/** Keeps a damaged file under another name, unless another process has done so already. */
export function setAside(path: string, damaged: bigint | undefined): Promise<void> {
  return withLock(`${path}.lock`, async () => {
    if (damaged !== undefined && identity(path) === damaged) await rename(path, `${path}.damaged`);
  });
}

/** SQLite would replay the log of a board that is gone into the new one. */
export async function removeLog(path: string): Promise<void> {
  await Promise.all(['-wal', '-shm'].map((suffix) => rm(path + suffix, { force: true })));
}

const JSON_COLUMNS = { facts: 'body', attempts: 'body', notes: 'value', events: 'detail', exchanges: 'body' };

/**
 * What is wrong with a SQLite board, if anything. SQLite's own check does not read the values in a row, so those are
 * parsed too. Only `exec` runs off the thread that heartbeats, and it gives no rows: the verdict is raised as an error.
 */
export async function findDamage(path: string): Promise<string | undefined> {
  const garbled = Object.entries(JSON_COLUMNS).map(
    ([table, column]) => `insert into verdict select 'garbled' from ${table} where not json_valid(${column})`,
  );
  const statements = [
    "create temp table verdict (text check (text = 'ok'))",
    'insert into verdict select * from pragma_integrity_check(1)',
    ...garbled,
  ];
  const database = new Database(path, { timeout: 4000 });
  try {
    await database.exec(statements.join(';'));
    return undefined;
  } catch (error) {
    const { code = '' } = error as { code?: string };
    if (code.startsWith('SQLITE_CONSTRAINT')) return 'it fails its integrity check';
    if (isDamage(error) || /no such (?:table|column)/.test(messageOf(error))) return messageOf(error);
    throw error;
  } finally {
    database.close();
  }
}
