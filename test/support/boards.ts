import { indexFacts } from '../../src/board/goals/indexFacts.js';
import { readMeta } from '../../src/board/database/meta.js';
import { openBoard } from '../../src/board/database/open.js';
import { startPostgres } from './postgres.js';
import { scratch } from './scratch.js';

/** Declares the same tests for both databases. `newBoard()` opens an empty board, and `newBoard(board)` that one again. */
export function eachBoard(declare) {
  describe.each(['SQLite', 'PostgreSQL'])('on %s', (kind) => {
    const opened = new Map();
    let postgres;
    beforeAll(async () => {
      if (kind === 'PostgreSQL') postgres = await startPostgres();
    });
    afterEach(async () => {
      await Promise.all([...opened.keys()].map((board) => board.destroy()));
      opened.clear();
    });
    afterAll(() => postgres?.stop());
    declare(async (same) => {
      const options = opened.get(same) ?? { stateDir: scratch(), databaseUrl: await postgres?.database(), report() {} };
      const board = await openBoard(options);
      opened.set(board, options);
      return board;
    }, kind);
  });
}

/** Indexes a commit that has these facts by path. One that is `undefined` is removed. */
export async function commitFacts(board, facts, { needsPlace = false } = {}) {
  const from = await readMeta(board, 'commit');
  const changes = Object.entries(facts).map(([path, fact]) => ({ path, fact }));
  await indexFacts(board, { from, to: `${Number(from ?? 0) + 1}`, changes, whole: from === undefined, needsPlace });
}

export function goalFact(goal, fields = {}) {
  const fact = { kind: 'goal', goal, phase: 'prove', status: 'open', affinity: 0, depth: 0, deps: [], ...fields };
  return { [`goals/${goal}.aisp`]: fact };
}

export function provedFact(goal) {
  return { [`library/index/${goal}.aisp`]: { kind: 'proved', goal } };
}

export function splitFacts(goal, subs, { depth = 0, agent = 'a' } = {}) {
  return Object.assign(
    { [`decompositions/${goal}.${agent}.aisp`]: { kind: 'decomposition', goal, subs } },
    goalFact(goal, { status: 'blocked', depth }),
    ...subs.map((sub) => goalFact(sub, { depth: depth + 1 })),
  );
}
