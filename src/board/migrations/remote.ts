import type { Board } from '../schema.js';
import { key, required, TIME } from './columns.js';

export interface RemoteTables {
  /** Goals that an agent outside this swarm is working on. A row counts while `until` is in the future. */
  foreign_holds: { goal: string; source: 'git' | 'pull-request'; holder: string; until: number };
  /** The branches that carry changes towards the target branch by pull request. */
  reviews: {
    branch: string;
    /** Null for a change of records that is no task's result. */
    run_id: string | null;
    goal: string | null;
    /** The last commit that the swarm made for the branch. It merges no other. */
    tip: string;
    pull: number | null;
    /** `declined`: a person closed it. `unsound`: its result no longer checks. `empty`: its merge added nothing. */
    state: 'open' | 'declined' | 'unsound' | 'empty';
  };
  /** Turns at work that one worker should do for all. They save effort, and safety never rests on them. */
  turns: { name: string; holder: string; until: number };
}

/** What the swarm knows of its remote. */
export async function createRemoteTables({ schema }: Board): Promise<void> {
  await schema
    .createTable('foreign_holds')
    .addColumn('goal', 'text', required)
    .addColumn('source', 'text', required)
    .addColumn('holder', 'text', required)
    .addColumn('until', TIME, required)
    .addPrimaryKeyConstraint('foreign_holds_key', ['goal', 'source'])
    .execute();
  await schema
    .createTable('reviews')
    .addColumn('branch', 'text', key)
    .addColumn('run_id', 'text')
    .addColumn('goal', 'text')
    .addColumn('tip', 'text', required)
    .addColumn('pull', 'integer')
    .addColumn('state', 'text', required)
    .execute();
  await schema.createIndex('reviews_by_run').on('reviews').column('run_id').execute();
  await schema
    .createTable('turns')
    .addColumn('name', 'text', key)
    .addColumn('holder', 'text', required)
    .addColumn('until', TIME, required)
    .execute();
}
