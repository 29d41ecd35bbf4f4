import { statSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import { InfrastructureError, messageOf } from '../../core/errors.js';
import { withLock } from '../../tools/lock.js';
import { checkSqlite } from '../../tools/sqlite.js';

/** The board's file is gone or damaged. Opening the project again rebuilds it from git. */
export class BoardLost extends InfrastructureError {
  constructor(message: string) {
    super(message, { fatal: true });
  }
}

const inodeOf = (path: string): bigint | undefined => statSync(path, { throwIfNoEntry: false, bigint: true })?.ino;

/** One opened file. Once that is damaged, deleted or replaced, every query fails, so nothing acts on a wrong answer. */
export class BoardFile {
  /** Set once the file can no longer be used. */
  loss: BoardLost | undefined;
  private readonly inode: bigint | undefined;

  constructor(readonly path: string) {
    this.inode = inodeOf(path);
  }

  /** Keeps the file under another name, unless another process has done so already, and throws `BoardLost`. */
  async setAside(damage: string): Promise<never> {
    const { path, inode } = this;
    await withLock(`${path}.lock`, async () => {
      if (inode !== undefined && inodeOf(path) === inode) await rename(path, `${path}.damaged`);
    });
    throw (this.loss ??= new BoardLost(`The board ${path} is corrupt (${damage}). It is kept as ${path}.damaged.`));
  }

  /** Runs a query, and turns the file's loss or damage into `BoardLost`. */
  async guard<T>(query: () => T | Promise<T>): Promise<T> {
    if (inodeOf(this.path) !== this.inode) this.loss ??= new BoardLost(`The board ${this.path} is gone.`);
    if (this.loss) throw this.loss;
    try {
      return await query();
    } catch (error) {
      if (/^SQLITE_(CORRUPT|NOTADB)/.test((error as { code?: string }).code ?? ''))
        await this.setAside(messageOf(error));
      throw error;
    }
  }
}

const JSON_COLUMNS = { facts: 'body', attempts: 'body', notes: 'value', events: 'detail', exchanges: 'body' };

/** What is wrong with a SQLite board, if anything. SQLite's own check does not read a row's values, so those are parsed. */
export function findDamage(path: string): Promise<string | undefined> {
  return checkSqlite(path, [
    "select integrity_check = 'ok' from pragma_integrity_check(1)",
    ...Object.entries(JSON_COLUMNS).map(([table, column]) => `select 0 from ${table} where not json_valid(${column})`),
  ]);
}
