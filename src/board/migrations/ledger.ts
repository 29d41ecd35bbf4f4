import type { Board } from '../schema.js';
import { key, required, TIME } from './columns.js';

export interface ModelCallTables {
  /** One row for each call to a model. It is kept apart from the text, since every reservation sums it. */
  charges: {
    id: string;
    key: string;
    goal: string;
    session: string;
    /** What counts towards the caps: reserved until `lapses_at`, and spent once that is past or null. */
    tokens: number;
    lapses_at: number | null;
    input: number;
    cached: number;
    output: number;
    cost: number | null;
    at: number;
  };
  exchanges: { key: string; goal: string; at: number; size: number; body: string };
  /** When a provider may next be called, after this many outages in a row. */
  holds: { service: string; until: number; outages: number };
}

/** A sum of these reads back as a number from both databases, which a sum of integers does not. */
const AMOUNT = 'double precision';

export async function createModelCallTables({ schema }: Board): Promise<void> {
  await schema
    .createTable('charges')
    .addColumn('id', 'text', key)
    .addColumn('key', 'text', required)
    .addColumn('goal', 'text', required)
    .addColumn('session', 'text', required)
    .addColumn('tokens', AMOUNT, required)
    .addColumn('lapses_at', TIME)
    .addColumn('input', AMOUNT, required)
    .addColumn('cached', AMOUNT, required)
    .addColumn('output', AMOUNT, required)
    .addColumn('cost', AMOUNT)
    .addColumn('at', TIME, required)
    .execute();
  await schema.createIndex('charges_by_session').on('charges').columns(['session', 'goal']).execute();
  await schema.createIndex('charges_in_flight').on('charges').column('lapses_at').execute();
  await schema
    .createTable('exchanges')
    .addColumn('key', 'text', key)
    .addColumn('goal', 'text', required)
    .addColumn('at', TIME, required)
    .addColumn('size', 'integer', required)
    .addColumn('body', 'text', required)
    .execute();
  await schema.createIndex('exchanges_by_goal').on('exchanges').columns(['goal', 'at']).execute();
  await schema
    .createTable('holds')
    .addColumn('service', 'text', key)
    .addColumn('until', TIME, required)
    .addColumn('outages', 'integer', required)
    .execute();
}
