import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Kysely, PostgresDialect, sql, SqliteDialect, type SqliteDatabase } from 'kysely';
import Database from 'libsql';
import { glob } from 'tinyglobby';
import { findDamage } from '../board/database/damage.js';
import { readMeta } from '../board/database/meta.js';
import { FORMAT_VERSION } from '../board/database/format.js';
import type { Board } from '../board/schema.js';
import { ignoring } from '../core/errors.js';
import type { Environment } from '../core/settings/index.js';
import { inspectState, STATE_FOLDER } from '../project/state.js';
import { fault, note, ok, SERVICE_MS, type Check, type CheckResult } from './check.js';

/** PostgreSQL's code for a missing table, and SQLite's for that or for damage, which is looked for afterwards. */
const NO_BOARD = ['42P01', 'SQLITE_ERROR', 'SQLITE_CORRUPT', 'SQLITE_NOTADB'];

/** Zero for a database with no board in it. */
const formatOf = async (board: Board): Promise<number> =>
  Number((await readMeta(board, 'format').catch(ignoring(...NO_BOARD))) ?? 0);

const tooNew = (format: number): CheckResult =>
  fault(`The board has format ${format}, and this release reads up to ${FORMAT_VERSION}.`, 'Upgrade unsorry-swarm.');

/** The boards' own openers create tables and set a damaged file aside, so neither is used here. */
async function checkPostgres(url: string, env: Environment): Promise<CheckResult> {
  const { default: pg } = await import('pg');
  const { connectionString, diagnose } = await import('../board/database/postgres.js');
  const pool = new pg.Pool({
    connectionString: connectionString(url, env),
    connectionTimeoutMillis: SERVICE_MS,
    query_timeout: SERVICE_MS,
  });
  const board: Board = new Kysely({ dialect: new PostgresDialect({ pool: pool.on('error', () => undefined) }) });
  try {
    const { rows } = await sql<{ name: string; version: string; creates: boolean | null }>`
      select current_database() as name, current_setting('server_version') as version,
        has_schema_privilege(current_schema(), 'create') as creates`.execute(board);
    const { name, version, creates } = rows[0]!;
    const format = await formatOf(board);
    if (format > FORMAT_VERSION) return tooNew(format);
    if (creates || format === FORMAT_VERSION) return ok(`The database "${name}" on PostgreSQL ${version}`);
    return fault(`This user cannot create tables in "${name}".`, 'Make it the owner of that database.');
  } catch (error) {
    const { cause, remedy } = diagnose(error);
    return fault(`UNSORRY_DATABASE_URL cannot be opened (${cause}).`, remedy);
  } finally {
    await board.destroy();
  }
}

async function checkSqlite(path: string): Promise<CheckResult> {
  const database = new Database(path, { timeout: SERVICE_MS }) as SqliteDatabase;
  const board: Board = new Kysely({ dialect: new SqliteDialect({ database }) });
  try {
    const format = await formatOf(board);
    if (format > FORMAT_VERSION) return tooNew(format);
    const damage = await findDamage(path);
    if (damage === undefined) return ok(`SQLite, in ${path}`);
    return note(`${path} is damaged (${damage}).\n\`unsorry sweep\` rebuilds it from git.`);
  } finally {
    await board.destroy();
  }
}

export const checkDatabase: Check = async ({ root, settings, env }) => {
  const stateDir = join(root, STATE_FOLDER);
  const seal = await inspectState(root);
  if (settings.databaseUrl !== undefined) return checkPostgres(settings.databaseUrl, env);
  if (!seal && existsSync(stateDir)) {
    return note(`${stateDir} was copied here, altered, or made by release 0.1.0.\nThe next command checks it first.`);
  }
  const boards = await glob(['board.db', 'remotes/*/board.db'], { cwd: stateDir, absolute: true });
  const results = await Promise.all(boards.map(checkSqlite));
  return results.find(({ status }) => status !== 'ok') ?? results[0] ?? ok(`SQLite, to be created in ${stateDir}`);
};
