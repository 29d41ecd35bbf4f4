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

/** The steps from each format version to the next. A released row is never edited: a change is a new row. */
const MIGRATIONS: Step[][] = [
  [
    createGoalTables,
    createTaskTables,
    createModelCallTables,
    createSweepTables,
    createRemoteTables,
    (board) => writeMeta(board, 'project', randomUUID()),
  ],
  // Facts have more in them, so git is indexed again.
  [async (board) => void (await board.deleteFrom('meta').where('key', '=', 'commit').execute())],
];

export const FORMAT_VERSION = MIGRATIONS.length;

async function formatOf(board: Board): Promise<number> {
  const format = Number((await readMeta(board, 'format')) ?? 0);
  if (format <= FORMAT_VERSION) return format;
  throw new UsageError(
    `This project's board has format ${format}, and this release reads up to ${FORMAT_VERSION}. Upgrade unsorry-swarm.`,
  );
}

/** Brings a board to the current format, wholly or not at all. */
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
    for (const step of MIGRATIONS.slice(await formatOf(trx)).flat()) await step(trx);
    await writeMeta(trx, 'format', String(FORMAT_VERSION));
  });
}
