import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventsAfter, recordEvent } from '../../src/board/history/events.js';
import { readMeta, writeMeta } from '../../src/board/database/meta.js';
import { writeProverMemory } from '../../src/board/tasks/attempts.js';
import { readGoalRow } from '../../src/board/goals/selection.js';
import { ensureTask, moveTask } from '../../src/board/tasks/tasks.js';
import { announceWorker } from '../../src/board/tasks/workers.js';
import { writeResult } from '../../src/layout/landing.js';
import { editGoal } from '../../src/records/goals.js';
import { markProved } from '../../src/records/index.js';
import { CATALOGUE } from '../../src/sweeps/catalogue/index.js';
import { runSweeps } from '../../src/sweeps/runner.js';
import { startPostgres } from '../support/postgres.js';
import { acted, closeAll, goalFiles, HOUR, swarmWith } from './support.js';

const SHA = 'a'.repeat(64);
const RUN = {
  id: 'x',
  agent: 'other',
  provider: 'tactics',
  attempts: 1,
  solveSeconds: 1,
  ended: '2026-01-01T00:00:00Z',
};

describe.each(['SQLite', 'PostgreSQL'])('on %s', (kind) => {
  let postgres;
  beforeAll(async () => (postgres = kind === 'PostgreSQL' ? await startPostgres() : undefined));
  afterEach(closeAll);
  afterAll(() => postgres?.stop());

  const open = async (goals, files = {}) =>
    swarmWith(goals, files, { UNSORRY_DATABASE_URL: await postgres?.database() });
  const edit = (swarm, goal, fields) =>
    swarm.project.store.write('Edit', (draft) => editGoal(draft, goal, () => fields));
  const prove = (swarm, goal, sha = SHA) =>
    swarm.project.store.write('Prove', (draft) => markProved(draft, { goal, run: RUN }, { sha, name: goal }));

  async function inReview(goals = ['a']) {
    const swarm = await open(goals);
    await swarm.claim('a');
    const result = await swarm.save('a');
    return { swarm, result };
  }

  test('a healthy board has nothing to sweep', async () => {
    const { swarm } = await inReview(['a', 'b', 'c']);
    await swarm.claim('b');
    expect(await swarm.survey()).toMatchObject({ entries: [], suspects: [] });
    expect(await swarm.survey()).toMatchObject({ entries: [], suspects: [] });
  });

  test('requeue-mergeable lands a stranded result, and a dry run does not', async () => {
    const { swarm } = await inReview();
    await swarm.age('a');
    expect((await swarm.survey('schedule', true)).entries).toMatchObject([
      { stage: 'requeue-mergeable', outcome: 'due' },
    ]);
    expect(await swarm.runRecords('a')).toEqual([]);
    expect(acted(await swarm.survey())).toEqual([['requeue-mergeable', 'a']]);
    expect([await swarm.state('a'), (await swarm.runRecords('a')).length]).toEqual(['todo', 1]);
  });

  test.each(['in-review', 'paused', 'failed'])(
    'finalize-landed finishes a task left %s after its commit, once',
    async (state) => {
      const { swarm, result } = await inReview();
      await swarm.project.store.write('Land', (draft) => writeResult(swarm.project, draft, result));
      await swarm.set('a', { state });
      await swarm.age('a');
      expect(acted(await swarm.survey())).toEqual([['finalize-landed', 'a']]);
      expect(await swarm.task('a')).toMatchObject({ state: 'todo', run_id: null });
      expect([(await readGoalRow(swarm.board, 'a')).affinity, (await swarm.runRecords('a')).length]).toEqual([-10, 1]);
    },
  );

  test('a landing is retried three times, and its result lands once the fault is over', async () => {
    const { swarm } = await inReview();
    const { landSaved } = swarm.services;
    let tries = 0;
    swarm.services.landSaved = () => Promise.reject(new Error('No space left')).finally(() => tries++);
    await swarm.age('a');
    const suspects = [];
    for (let pass = 0; pass < 4; pass++)
      suspects.push((await swarm.survey()).suspects.map(({ stage }) => stage).join());
    expect([tries, suspects]).toEqual([3, ['', '', 'stuck-merge-deadlock', 'stuck-merge-deadlock']]);
    expect(await swarm.events(undefined, 'task:requeue-mergeable-failed')).toHaveLength(1);

    swarm.services.landSaved = landSaved;
    await swarm.set('a', { state: 'paused', held_by: 'stuck-merge-deadlock', clock: Date.now() });
    expect(acted(await swarm.survey('stall'))).toEqual([]);
    expect(acted(await swarm.survey('start'))).toEqual([
      ['clear-misclassified-failure', 'a'],
      ['requeue-mergeable', 'a'],
    ]);
    expect(await swarm.runRecords('a')).toHaveLength(1);
  });

  test('done-integrity makes records, index, board and tasks agree', async () => {
    const swarm = await open(['unmarked', 'unindexed', 'outrun']);
    await swarm.write(async (trx) => moveTask(trx, await ensureTask(trx, 'outrun'), 'paused', 'person'));
    const behind = await readMeta(swarm.board, 'commit');
    await prove(swarm, 'outrun', 'b'.repeat(64));
    await prove(swarm, 'unmarked');
    await edit(swarm, 'unmarked', { status: 'open', sha: '∅' });
    await edit(swarm, 'unindexed', { status: 'proved', sha: 'c'.repeat(64) });
    const head = await readMeta(swarm.board, 'commit');
    await writeMeta(swarm.board, 'commit', behind);
    expect(acted(await swarm.survey('start'))).toEqual([]);

    expect(acted(await swarm.survey('hand')).map(([, goal]) => goal)).toEqual(['unmarked', 'unindexed', 'outrun']);
    expect(await swarm.record('unmarked')).toMatch(new RegExp(`status≜proved[^]*sha≜${SHA}\\s+aff≜1\\b`));
    expect(await readGoalRow(swarm.board, 'unindexed')).toMatchObject({ workable: 1, affinity: 0 });
    expect(await swarm.state('outrun')).toBe('done');
    expect([behind, head]).not.toContain(await readMeta(swarm.board, 'commit'));
    expect((await swarm.survey('hand')).entries).toEqual([]);
  });

  test('dependency-repair drops only the edges that close a cycle', async () => {
    const swarm = await open(['base'], {
      ...goalFiles('me', ['me', 'base']),
      ...goalFiles('x', ['y']),
      ...goalFiles('y', ['base', 'x']),
    });
    expect(acted(await swarm.survey()).map(([, goal]) => goal)).toEqual(['me', 'y']);
    const deps = async (goal) => /deps≜⟨(.*)⟩/.exec(await swarm.record(goal))[1];
    expect(await Promise.all(['me', 'x', 'y'].map(deps))).toEqual(['base', 'y', 'base']);
  });

  test('reconcile-agents forgets a lapsed worker, unless a task still names it', async () => {
    const { swarm } = await inReview();
    for (const id of ['gone', 'idle']) await announceWorker(swarm.board, { id, slots: 1, active: [] });
    await swarm.board
      .updateTable('workers')
      .set({ seen_at: Date.now() - HOUR })
      .execute();
    await swarm.survey();
    expect(await swarm.board.selectFrom('workers').select('id').execute()).toEqual([{ id: 'gone' }]);
  });

  test('surface-waiting notes a long pause, and the goals behind it, once each', async () => {
    const swarm = await open(['held'], goalFiles('waiter', ['held']));
    await swarm.write(async (trx) =>
      moveTask(trx, await ensureTask(trx, 'held'), 'paused', 'person', { clock: Date.now() - 25 * HOUR }),
    );
    await swarm.survey();
    await swarm.survey();
    const noted = await swarm.events(undefined, 'task:surface-waiting-no-action');
    expect(noted.map(({ goal, detail }) => [goal, detail.reason.slice(0, 16)])).toEqual([
      ['waiter', 'It waits on held'],
      ['held', 'It has been paus'],
    ]);
  });

  test('retention bounds events, and drops what is kept for goals that are settled or gone', async () => {
    const swarm = await open(['open', 'proved']);
    await prove(swarm, 'proved');
    for (const goal of ['open', 'proved', 'removed']) {
      await writeProverMemory(swarm.board, goal, '', 'key', 1);
      await swarm.write((trx) => ensureTask(trx, goal));
    }
    for (let count = 0; count < 10; count++) await recordEvent(swarm.board, 'tick', null, { count });
    swarm.settings.keptEvents = 3;
    await swarm.survey('start');
    expect((await eventsAfter(swarm.board, 0)).map(({ detail }) => detail.count)).toEqual([7, 8, 9]);
    expect(await swarm.board.selectFrom('notes').select('goal').execute()).toEqual([{ goal: 'open' }]);
    expect(await swarm.task('removed')).toBeUndefined();
  });

  describe('states that cannot arise', () => {
    test('a saved result always has its task in review, and so in the landing queue', async () => {
      const swarm = await open(['a']);
      await swarm.claim('a');
      const held = await swarm.task('a');
      // The move is the last write of the transaction, and is refused from this state.
      await swarm.set('a', { state: 'done' });
      await expect(swarm.save('a')).rejects.toThrow(/may not move/);
      expect(await swarm.board.selectFrom('results').selectAll().execute()).toEqual([]);
      await swarm.set('a', { state: held.state });
      await swarm.save('a');
      expect([await swarm.state('a'), await swarm.landSaved()]).toEqual(['in-review', 1]);
    });

    test('a landing that is cut short leaves no mark on its task', async () => {
      const { swarm } = await inReview();
      const [before, { layout }] = [await swarm.task('a'), swarm.project];
      const { land } = layout;
      layout.land = (...args) => land(...args).then(() => Promise.reject(new Error('Killed')));
      await expect(swarm.landSaved()).rejects.toThrow('Killed');
      expect([await swarm.task('a'), await swarm.runRecords('a')]).toEqual([before, []]);
      layout.land = land;
      expect(await swarm.landSaved()).toBe(1);
    });

    test('a landing needs no worktree', async () => {
      const { swarm } = await inReview();
      await swarm.makeWorktree('a');
      rmSync(join(swarm.project.stateDir, 'work'), { recursive: true });
      await swarm.landSaved();
      expect(await swarm.runRecords('a')).toHaveLength(1);
    });
  });
});

describe('with Lean', () => {
  afterEach(closeAll);

  test('a split is nowhere until it is saved, then lands, and its parent reopens when it is over', async () => {
    const swarm = await swarmWith(['a', 'moved']);
    const { layout, store, root } = swarm.project;
    await swarm.claim('a');
    const [opened, { nameFor }] = [await layout.open('a'), await layout.splitRequest('a')];
    expect([(await readGoalRow(swarm.board, 'a')).status, await (await store.head()).list('decompositions')]).toEqual([
      'open',
      [],
    ]);
    const lemmas = [0, 1].map((index) => ({ name: nameFor(index), statement: `: ${index} = ${index}` }));
    await swarm.save('a', { kind: 'decomposed', split: { lemmas, proof: { helpers: [], fills: ['omega'] } } }, opened);
    await swarm.age('a');
    expect(acted(await swarm.survey())).toEqual([['land-approved-plan', 'a']]);
    expect((await readGoalRow(swarm.board, 'a')).status).toBe('blocked');

    for (const [goal, digit] of [
      ['a-s1', '1'],
      ['a-s2', '2'],
    ]) {
      await store.write('Prove', (draft) =>
        markProved(draft, { goal, run: RUN }, { sha: digit.repeat(64), name: goal }),
      );
    }
    expect(acted(await swarm.survey())).toEqual([['unblock-parents', 'a']]);
    expect(await readGoalRow(swarm.board, 'a')).toMatchObject({ status: 'open', split: 'done' });

    // A proof whose base has moved does not fail: its goal is simply open again, with no record.
    await swarm.claim('moved');
    await swarm.save(
      'moved',
      { kind: 'proved', proof: { helpers: [], fills: ['omega'] }, restsOn: [] },
      await layout.open('moved'),
    );
    writeFileSync(join(root, 'goals/moved.lean'), 'theorem moved : 1 = 2 := by\n  sorry\n');
    await layout.sync();
    await swarm.landSaved();
    expect([await swarm.state('moved'), await swarm.runRecords('moved')]).toEqual(['todo', []]);
  });

  test("one sweep's error does not stop the others", async () => {
    const swarm = await swarmWith(['a']);
    await swarm.claim('a');
    await swarm.save('a');
    const broken = { stages: ['broken'], kind: 'annotation', find: () => Promise.reject(new Error('Oops')) };
    const { entries } = await runSweeps({ ...swarm.services, occasion: 'hand', dryRun: false }, [broken, ...CATALOGUE]);
    expect(entries.map(({ stage, outcome }) => [stage, outcome])).toEqual([
      ['broken', 'failed'],
      ['requeue-mergeable', 'acted'],
    ]);
  });
});
