import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Services } from '../../src/activities/services.js';
import { chunks } from '../../src/board/database/chunks.js';
import { indexFacts } from '../../src/board/goals/indexFacts.js';
import { openBoard } from '../../src/board/database/open.js';
import type { Board } from '../../src/board/schema.js';
import type { FactChange } from '../../src/core/cycle/facts.js';
import type { TaskState } from '../../src/core/cycle/lifecycle.js';
import type { Project } from '../../src/project/project.js';
import { createContext } from '../../src/run/context.js';
import { withServices } from '../../src/run/services.js';
import { executeSweep } from '../../src/run/sweeps.js';
import { createPollers, workflowBundle } from '../../src/worker.js';
import { median } from '../support/measure.js';
import { row, type Row } from '../support/suite.js';

const TASKS = 100_000;
const PASSES = 5;
/** One task in a hundred is in flight, which is a swarm of some hundred workers. */
const IN_FLIGHT: Record<number, TaskState> = { 0: 'in-progress', 100: 'in-review' };
const stateOf = (index: number): TaskState => IN_FLIGHT[index % 200] ?? (index % 2 ? 'done' : 'todo');

async function fill(board: Board): Promise<void> {
  const ids = Array.from({ length: TASKS }, (_, index) => ({ goal: `goal-${index}`, state: stateOf(index) }));
  const changes = ids.flatMap(({ goal, state }): FactChange[] => {
    const status = state === 'done' ? 'proved' : 'open';
    const fact: FactChange['fact'] = { kind: 'goal', goal, phase: 'prove', status, affinity: 0, depth: 0, deps: [] };
    const index: FactChange = { path: `library/index/${goal}.aisp`, fact: { kind: 'proved', goal, sha: '' } };
    return [{ path: `goals/${goal}.aisp`, fact }, ...(state === 'done' ? [index] : [])];
  });
  await indexFacts(board, { from: undefined, to: 'bench', changes, whole: true, needsPlace: false });
  // No worker beats for the tasks in flight, so their clocks are set ahead.
  const later = Date.now() + 3_600_000;
  await board.transaction().execute(async (trx) => {
    for (const part of chunks(ids)) {
      const rows = part.map((task) => {
        const clock = task.state.startsWith('in-') ? later : 0;
        return { ...task, token: 1, version: 1, clock, lease_until: clock };
      });
      await trx.insertInto('tasks').values(rows).execute();
    }
  });
}

/** Times whole `sweep` workflows on a real Temporal server and SQLite board, from their start to their result. */
export async function sweepPass(): Promise<Row[]> {
  const stateDir = mkdtempSync(join(tmpdir(), 'unsorry-bench-'));
  const context = createContext({ env: { ...process.env, TEMPORAL_ADDRESS: undefined }, report() {} });
  const board = await openBoard({ stateDir, databaseUrl: undefined, report() {} });
  // The board is filled with no repository behind it, so there is nothing to catch up with.
  const project = { board, root: stateDir, stateDir, store: { catchUp: async () => {} } } as unknown as Project;

  async function measure(services: Services): Promise<Row[]> {
    const { taskQueue } = context.settings;
    (await createPollers(services, { taskQueue, workflowBundle })).start();

    async function pass(occasion: 'schedule' | 'hand'): Promise<number> {
      const began = performance.now();
      const { entries, summary } = await executeSweep(services, taskQueue, { occasion, dryRun: false });
      if (entries.length > 0) throw new Error(`The board was not healthy. ${summary}`);
      return performance.now() - began;
    }
    await pass('schedule');
    const times: number[] = [];
    while (times.length < PASSES) times.push(await pass('schedule'));
    return [
      row('sweep pass over 100,000 healthy tasks', median(times), 'ms'),
      row('the same with the hourly checks of the whole board', await pass('hand'), 'ms'),
    ];
  }

  try {
    await fill(board);
    return await withServices(context, project, { proves: false }, measure);
  } finally {
    await board.destroy();
    rmSync(stateDir, { recursive: true, force: true });
  }
}
