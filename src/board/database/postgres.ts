import { CompiledQuery, Kysely, PostgresDialect, type Driver } from 'kysely';
import pg from 'pg';
import { InfrastructureError, messageOf, UsageError } from '../../core/errors.js';
import { migrate } from '../migrations/index.js';
import type { Board } from '../schema.js';

/** Any number would do, so long as every worker takes the same lock. */
const WRITER_LOCK = 0x736f7272;
const BIGINT = 20;

/**
 * Transactions take turns, as they do in SQLite, so that one set of queries is right on both. A worker that freezes in
 * mid-transaction is cut off, and cannot hold the others up.
 */
class TakingTurnsDialect extends PostgresDialect {
  override createDriver(): Driver {
    const driver = super.createDriver();
    driver.beginTransaction = async (connection) => {
      const begin = `begin; set local idle_in_transaction_session_timeout = '5s'; select pg_advisory_xact_lock(${WRITER_LOCK})`;
      await connection.executeQuery(CompiledQuery.raw(begin));
    };
    return driver;
  }
}

export async function openPostgresBoard(url: string): Promise<Board> {
  const types = new pg.TypeOverrides();
  types.setTypeParser(BIGINT, Number);
  const pool = new pg.Pool({ connectionString: url, max: 5, connectionTimeoutMillis: 10_000, keepAlive: true, types });
  // A lost connection fails the query that is using it, if any, and the pool makes another.
  pool.on('error', () => undefined).on('connect', (client) => client.on('error', () => undefined));
  const board: Board = new Kysely({ dialect: new TakingTurnsDialect({ pool }) });
  try {
    await migrate(board);
    return board;
  } catch (error) {
    await board.destroy();
    if (error instanceof UsageError) throw error;
    const cause = messageOf(error instanceof AggregateError ? error.errors[0] : error);
    const remedy = 'Check that PostgreSQL is running, and that the database and its user exist.';
    throw new InfrastructureError(`The board at UNSORRY_DATABASE_URL cannot be opened (${cause}). ${remedy}`);
  }
}
