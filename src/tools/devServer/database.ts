import { existsSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import Database from 'libsql';
import { unlessMissing } from '../files.js';

/** The server starts on a file with damaged pages, and only then fails, on each request that reads one. */
export function isDamaged(path: string): boolean {
  if (!existsSync(path)) return false;
  const database = new Database(path);
  try {
    // A prepared statement would keep the file open until it is collected, so the verdict is raised as an error.
    database.exec(`CREATE TEMP TABLE verdict (text CHECK (text = 'ok'));
      INSERT INTO verdict SELECT * FROM pragma_quick_check(1); SELECT 1 FROM namespaces LIMIT 1`);
    return false;
  } catch (error) {
    if (/^SQLITE_(CORRUPT|NOTADB|CONSTRAINT|ERROR)/.test((error as { code?: string }).code ?? '')) return true;
    throw error;
  } finally {
    database.close();
  }
}

/** Gives the name that the file is kept under. */
export async function setAside(path: string): Promise<string> {
  await Promise.all(['-wal', '-shm'].map((suffix) => rm(path + suffix, { force: true })));
  await unlessMissing(rename(path, `${path}.damaged`));
  return `${path}.damaged`;
}
