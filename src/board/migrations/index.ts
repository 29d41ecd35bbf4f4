import { randomUUID } from 'node:crypto';
import { UsageError } from '../../core/errors.js';
import { readMeta, writeMeta } from '../database/meta.js';
import type { Board } from '../schema.js';
import { key, required } from './columns.js';
import { createGoalTables } from './goals.js';
import { createModelCallTables } from './ledger.js';
import { createRemoteTables } from './remote.js';
import { createSweepTables } from './sweeps.js';
import { createTaskTables } from './tasks.js';

type Step = (board: Board) => Promise<void>;

export const FORMAT_VERSION = 2;

const CREATION: Step[] = [
  createGoalTables,
  createTaskTables,
  createModelCallTables,
  createSweepTables,
  createRemoteTables,
  (board) => writeMeta(board, 'project', randomUUID()),
];

async function formatOf(board: Board): Promise<number> {
  const format = Number((await readMeta(board, 'format')) ?? 0);
  if (format === 0 || format === FORMAT_VERSION) return format;
  const remedy = format > FORMAT_VERSION ? 'Upgrade unsorry-swarm.' : 'Remove the board, which is rebuilt from git.';
  throw new UsageError(
    `This project's board has format ${format}, and this release reads ${FORMAT_VERSION}. ${remedy}`,
  );
}

/** Creates the tables of an empty board, all or none, and refuses a board of another format. */
export async function migrate(board: Board): Promise<void> {
  // Whatever stops this read, such as there being no table yet, is met again below.
  if ((await formatOf(board).catch(() => 0)) === FORMAT_VERSION) return;
  await board.transaction().execute(async (trx) => {
    await trx.schema
      .createTable('meta')
      .ifNotExists()
      .addColumn('key', 'text', key)
      .addColumn('value', 'text', required)
      .execute();
    if ((await formatOf(trx)) === FORMAT_VERSION) return;
    for (const step of CREATION) await step(trx);
    await writeMeta(trx, 'format', String(FORMAT_VERSION));
  });
}
