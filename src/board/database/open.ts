import { statSync } from 'node:fs';
import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Environment } from '../../core/settings/index.js';
import { unlessMissing } from '../../tools/files.js';
import { withLock } from '../../tools/lock.js';
import { BoardLost } from './damage.js';
import type { Board } from '../schema.js';
import { openSqliteBoard } from './sqlite.js';

export interface BoardOptions {
  stateDir: string;
  databaseUrl: string | undefined;
  /** Where PostgreSQL's own TLS variables are read. */
  env?: Environment;
  report(line: string): void;
}

const isThere = (path: string): boolean => Boolean(statSync(path, { throwIfNoEntry: false })?.size);

/** A new board is empty, and so behind git's head: the project's store fills it as it does after any commit. */
async function openOrCreate({ stateDir, report }: BoardOptions): Promise<Board> {
  const path = join(stateDir, 'board.db');
  if (isThere(path)) return openSqliteBoard(path);
  const created = await withLock(`${path}.lock`, async () => {
    if (isThere(path)) return undefined;
    const packs = await unlessMissing(readdir(join(stateDir, 'repo', 'objects', 'pack')));
    if (packs?.length) {
      report(`The board ${path} is missing, so it is being rebuilt from git. Nothing that has landed is lost.`);
    }
    // SQLite would replay the log of the board that is gone into the new one.
    await Promise.all(['-wal', '-shm'].map((suffix) => rm(path + suffix, { force: true })));
    return openSqliteBoard(path);
  });
  return created ?? openSqliteBoard(path);
}

export async function openBoard(options: BoardOptions): Promise<Board> {
  if (options.databaseUrl !== undefined) {
    const { openPostgresBoard } = await import('./postgres.js');
    return openPostgresBoard(options.databaseUrl, options.env ?? {});
  }
  return openOrCreate(options).catch((error: unknown) => {
    if (!(error instanceof BoardLost)) throw error;
    options.report(error.message);
    return openOrCreate(options);
  });
}
