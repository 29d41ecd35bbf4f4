import { statSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { sql } from 'kysely';
import { InfrastructureError } from '../core/errors.js';
import { withLock } from '../tools/lock.js';
import type { Board } from './schema.js';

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

/** What is wrong with a SQLite board, if anything. SQLite's own check does not read the values in a row. */
export async function findDamage(board: Board): Promise<string | undefined> {
  const { rows } = await sql<{ integrity_check: string }>`pragma integrity_check(1)`.execute(board);
  const verdict = rows[0]!.integrity_check;
  if (verdict !== 'ok') return verdict.split('\n').at(-1);
  for (const [table, column] of Object.entries(JSON_COLUMNS)) {
    const garbled = sql`select 1 from ${sql.table(table)} where not json_valid(${sql.ref(column)}) limit 1`;
    if ((await garbled.execute(board)).rows.length > 0) return `a row of ${table} is garbled`;
  }
  return undefined;
}
