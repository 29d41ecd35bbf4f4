import { indexFacts } from '../../dist/board/goals/indexFacts.js';
import { openBoard } from '../../dist/board/database/open.js';
import { candidates } from '../../dist/board/goals/selection.js';
import { times } from '../support/goals.js';
import { folderOf, median, row } from '../support/measure.js';

async function milliseconds(count, work) {
  const spans = [];
  for (let k = 0; k < count; k++) {
    const began = performance.now();
    await work(k);
    spans.push(performance.now() - began);
  }
  return median(spans);
}

function change(k, affinity) {
  const goal = `goal-${k}`;
  const deps = k % 4 === 3 ? [`goal-${k - 1}`] : [];
  return {
    path: `goals/${goal}.aisp`,
    fact: { kind: 'goal', goal, phase: 'prove', status: 'open', affinity, depth: 0, deps },
  };
}

/** Selection and indexing, on a small board and a large one. */
export async function board() {
  const rows = [];
  for (const size of [1000, 100_000]) {
    const opened = await openBoard({ stateDir: folderOf(), databaseUrl: undefined, report() {} });
    let commit = 0;
    const index = (changes) =>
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
    for (const pool of ['viable', 'parked']) {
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
