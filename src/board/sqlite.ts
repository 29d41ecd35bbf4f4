import { CompiledQuery, Kysely, SqliteDialect, type Driver, type SqliteDatabase } from 'kysely';
import Database from 'libsql';
import { migrate } from './migrations/index.js';
import type { Board } from './schema.js';

/** Takes the write lock when a transaction begins, so that what it reads stays true until it commits. */
class ImmediateDialect extends SqliteDialect {
  override createDriver(): Driver {
    const driver = super.createDriver();
    driver.beginTransaction = async (connection) => {
      await connection.executeQuery(CompiledQuery.raw('begin immediate'));
    };
    return driver;
  }
}

export async function openSqliteBoard(path: string): Promise<Board> {
  const database = new Database(path);
  const board: Board = new Kysely({ dialect: new ImmediateDialect({ database: database as SqliteDatabase }) });
  try {
    database.exec('pragma busy_timeout = 4000; pragma journal_mode = wal; pragma synchronous = normal');
    await migrate(board);
    return board;
  } catch (error) {
    database.close();
    throw error;
  }
}
