import { indexFacts } from '../../src/board/goals/indexFacts.js';
import { openBoard } from '../../src/board/database/open.js';
import { candidates } from '../../src/board/goals/selection.js';
import type { FactChange } from '../../src/core/cycle/facts.js';
import { times } from '../support/goals.js';
import { folderOf, median } from '../support/measure.js';
import { row, type Row } from '../support/suite.js';

async function milliseconds(count: number, work: (round: number) => Promise<unknown>): Promise<number> {
  const spans = [];
  for (let k = 0; k < count; k++) {
    const began = performance.now();
    await work(k);
    spans.push(performance.now() - began);
  }
  return median(spans);
}

function change(k: number, affinity: number): FactChange {
  const goal = `goal-${k}`;
  const deps = k % 4 === 3 ? [`goal-${k - 1}`] : [];
  return {
    path: `goals/${goal}.aisp`,
    fact: { kind: 'goal', goal, phase: 'prove', status: 'open', affinity, depth: 0, deps },
  };
}

/** Selection and indexing, on a small board and a large one. */
export async function board(): Promise<Row[]> {
  const rows: Row[] = [];
  for (const size of [1000, 100_000]) {
    const opened = await openBoard({ stateDir: folderOf(), databaseUrl: undefined, report() {} });
    let commit = 0;
    const index = (changes: FactChange[]): Promise<boolean> =>
      indexFacts(opened, {
        from: commit ? `${commit}` : undefined,
        to: `${++commit}`,
        changes,
        whole: commit === 1,
        needsPlace: false,
      });
    const goals = `${size.toLocaleString('en')} goals`;
    rows.push(
      row(
        `${goals}: index all`,
        await milliseconds(1, () => index(times(size, (k) => change(k, k % 3 ? -10 : 0)))),
        'ms',
      ),
    );
    for (const pool of ['viable', 'parked'] as const) {
      rows.push(
        row(
          `${goals}: select ${pool}`,
          await milliseconds(51, () => candidates(opened, pool, { scope: '', limit: 4 })),
          'ms',
        ),
      );
    }
    for (const changed of [1, 100]) {
      const took = await milliseconds(11, (round) => index(times(changed, (k) => change(k * 7, -20 - round))));
      rows.push(row(`${goals}: index a commit of ${changed}`, took, 'ms'));
    }
    await opened.destroy();
  }
  return rows;
}
