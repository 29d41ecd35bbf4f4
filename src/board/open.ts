import { join } from 'node:path';
import type { Board } from './schema.js';
import { openSqliteBoard } from './sqlite.js';

export interface BoardOptions {
  stateDir: string;
  databaseUrl: string | undefined;
  report(line: string): void;
}

export async function openBoard({ stateDir, databaseUrl }: BoardOptions): Promise<Board> {
  if (databaseUrl === undefined) return openSqliteBoard(join(stateDir, 'board.db'));
  const { openPostgresBoard } = await import('./postgres.js');
  return openPostgresBoard(databaseUrl);
}
