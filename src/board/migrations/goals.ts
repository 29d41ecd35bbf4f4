import type { Board } from '../schema.js';
import { byteOrdered, key, required } from './columns.js';

/** The index of git. */
export async function createGoalTables(board: Board): Promise<void> {
  const { schema } = board;
  const name = byteOrdered(board);
  await schema
    .createTable('facts')
    .addColumn('path', name, key)
    .addColumn('kind', 'text', required)
    .addColumn('goal', name)
    .addColumn('body', 'text', required)
    .execute();
  await schema.createIndex('facts_by_goal').on('facts').columns(['kind', 'goal']).execute();
  await schema
    .createTable('edges')
    .addColumn('path', name, required)
    .addColumn('kind', 'text', required)
    .addColumn('goal', name, required)
    .addColumn('other', name, required)
    .execute();
  for (const column of ['path', 'goal', 'other']) {
    await schema.createIndex(`edges_by_${column}`).on('edges').column(column).execute();
  }
  await schema
    .createTable('places')
    .addColumn('goal', name, key)
    .addColumn('path', name, required)
    .addColumn('file', name, required)
    .addColumn('declaration', 'text', required)
    .addColumn('line', 'integer', required)
    .addColumn('position', 'double precision', required)
    .addColumn('skipped', 'text')
    .execute();
  await schema.createIndex('places_by_path').on('places').column('path').execute();
  await schema
    .createTable('goals')
    .addColumn('id', name, key)
    .addColumn('status', 'text')
    .addColumn('outcome', 'text', required)
    .addColumn('affinity', 'double precision', required)
    .addColumn('depth', 'integer', required)
    .addColumn('unproved_deps', 'integer', required)
    .addColumn('parent', name)
    .addColumn('root', name, required)
    .addColumn('split', 'text')
    .addColumn('present', 'integer', required)
    .addColumn('workable', 'integer', required)
    .addColumn('handled', 'integer', required)
    .addColumn('layer', 'integer', required)
    .addColumn('file', name, required)
    .addColumn('position', 'double precision', required)
    .addColumn('note', 'text')
    .execute();
  await schema
    .createIndex('goals_viable')
    .on('goals')
    .columns(['workable', 'handled', 'affinity desc', 'unproved_deps', 'layer', 'file', 'position', 'id'])
    .execute();
  await schema
    .createIndex('goals_parked')
    .on('goals')
    .columns(['workable', 'handled', 'affinity desc', 'layer', 'file', 'position', 'id'])
    .execute();
  await schema.createIndex('goals_by_status').on('goals').columns(['status', 'split']).execute();
  await schema.createIndex('goals_by_root').on('goals').column('root').execute();
}
