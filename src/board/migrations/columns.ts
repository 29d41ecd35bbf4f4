import { PostgresAdapter, sql, type ColumnDefinitionBuilder, type Expression } from 'kysely';
import type { Board } from '../schema.js';

export const required = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.notNull();
export const key = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.notNull().primaryKey();

/** Holds milliseconds exactly, and reads back as a number from both databases. */
export const TIME = 'double precision';

const isPostgres = (board: Board): boolean => board.getExecutor().adapter instanceof PostgresAdapter;

/** Text that sorts by its bytes, whatever the database's locale. */
export function byteOrdered(board: Board): Expression<unknown> {
  return isPostgres(board) ? sql`text collate "C"` : sql`text`;
}

/** A primary key that counts up, and never reuses a number. */
export function counter(board: Board): Expression<unknown> {
  return isPostgres(board) ? sql`bigserial primary key` : sql`integer primary key autoincrement`;
}
