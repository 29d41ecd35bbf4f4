import type { Board } from '../schema.js';
import { byteOrdered, counter, key, required, TIME } from './columns.js';

/** What is in flight. */
export async function createTaskTables(board: Board): Promise<void> {
  const { schema } = board;
  const name = byteOrdered(board);
  await schema
    .createTable('tasks')
    .addColumn('goal', name, key)
    .addColumn('state', 'text', required)
    .addColumn('token', TIME, required)
    .addColumn('version', 'integer', required)
    .addColumn('owner', 'text')
    .addColumn('owner_run', 'text')
    .addColumn('worker', 'text')
    .addColumn('worktree', 'text')
    .addColumn('lease_until', TIME, required)
    .addColumn('clock', TIME, required)
    .addColumn('run_id', 'text')
    .addColumn('claim', 'text')
    .addColumn('reason', 'text')
    .addColumn('stuck', 'text')
    .addColumn('context', 'text')
    .execute();
  await schema.createIndex('tasks_by_state').on('tasks').columns(['state', 'clock']).execute();
  await schema
    .createTable('attempts')
    .addColumn('run_id', 'text', required)
    .addColumn('step', 'text', required)
    .addColumn('goal', name, required)
    .addColumn('at', TIME, required)
    .addColumn('body', 'text', required)
    .addPrimaryKeyConstraint('attempts_key', ['run_id', 'step'])
    .execute();
  await schema
    .createTable('results')
    .addColumn('run_id', 'text', key)
    .addColumn('goal', name, required)
    .addColumn('saved_at', TIME, required)
    .addColumn('body', 'text', required)
    .execute();
  await schema
    .createTable('spending')
    .addColumn('root', name, key)
    .addColumn('seconds', 'double precision', required)
    .execute();
  await schema
    .createTable('notes')
    .addColumn('goal', name, required)
    .addColumn('scope', 'text', required)
    .addColumn('key', 'text', required)
    .addColumn('value', 'text', required)
    .addPrimaryKeyConstraint('notes_key', ['goal', 'key'])
    .execute();
  await schema
    .createTable('workers')
    .addColumn('id', 'text', key)
    .addColumn('seen_at', TIME, required)
    .addColumn('slots', 'integer', required)
    .addColumn('active', 'text', required)
    .execute();
  await schema
    .createTable('events')
    .addColumn('id', counter(board))
    .addColumn('at', TIME, required)
    .addColumn('goal', name)
    .addColumn('type', 'text', required)
    .addColumn('detail', 'text', required)
    .execute();
  await schema.createIndex('events_by_goal').on('events').columns(['goal', 'id']).execute();
}
