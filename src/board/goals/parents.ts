import type { RunFact } from '../../core/cycle/facts.js';
import { groupBy } from '../database/chunks.js';
import type { Board } from '../schema.js';
import { inScope } from './selection.js';

/** Blocked goals whose split is over: every sub-lemma is proved, or one is refuted or has failed its recovery. */
export async function parentsToReopen(board: Board): Promise<string[]> {
  const rows = await board
    .selectFrom('goals')
    .select('id')
    .where('status', '=', 'blocked')
    .where('split', 'in', ['done', 'dead'])
    .where('outcome', '!=', 'proved')
    .where('present', '=', 1)
    .execute();
  return rows.map((row) => row.id);
}

/** Split goals that this prover has never tried whole. */
export async function parentsUntriedBy(board: Board, provider: string, scope: string): Promise<string[]> {
  const rows = await board
    .selectFrom('goals')
    .leftJoin('facts', (join) => join.on('facts.kind', '=', 'run').onRef('facts.goal', '=', 'goals.id'))
    .select(['id', 'body'])
    .where('id', 'in', (query) =>
      query
        .selectFrom('goals')
        .select('id')
        .where('status', '=', 'blocked')
        .where('split', '=', 'waiting')
        .where('outcome', '!=', 'proved')
        .where('present', '=', 1)
        .where((goals) => inScope(goals, scope)),
    )
    .execute();
  return [...groupBy(rows, (row) => row.id)]
    .filter(([, runs]) => !runs.some(({ body }) => body && (JSON.parse(body) as RunFact).provider === provider))
    .map(([id]) => id);
}
