import type { Board } from '../schema.js';
import { byteOrdered, required, TIME } from './columns.js';

/** What sweeps remember from one pass to the next. */
export async function createSweepTables(board: Board): Promise<void> {
  const { schema } = board;
  await schema
    .createTable('marks')
    .addColumn('goal', byteOrdered(board), required)
    .addColumn('name', 'text', required)
    .addColumn('signature', 'text', required)
    .addColumn('count', 'integer', required)
    .addColumn('at', TIME, required)
    .addPrimaryKeyConstraint('marks_key', ['name', 'goal'])
    .execute();
  await schema.alterTable('tasks').addColumn('held_by', 'text').execute();
  await schema.alterTable('workers').addColumn('disk', 'text').execute();
}
