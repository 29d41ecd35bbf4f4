import { existsSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'libsql';
import { contents, plain, runJson, stored, unsorry } from '../support/cli.js';
import { runsIn } from '../support/queues.js';
import { scratch, writeFiles } from '../support/scratch.js';
import { RELEASED_AT, releasedProject } from './support.js';

const rows = (file, query) => new Database(file).prepare(query).all();
const outcomesOf = (goals) => Object.fromEntries(goals.map((goal) => [goal.declaration, goal.outcome]));
const BEFORE = {
  landed: 'proved',
  wrong: 'refuted',
  half: 'open',
  paused: 'open',
  saved: 'open',
  taken: 'open',
  waiting: 'open',
};

/** Temporal's timers are set by the clock that the state was made under. */
const testAfterRelease = Date.now() > RELEASED_AT ? test : test.skip;

testAfterRelease.each([
  ['files', 'with its workflows'],
  ['queue', 'with its workflows'],
  ['queue', 'as a copy'],
])('the %s project that 0.1.0 left in mid-flight opens whole, %s', async (name, how) => {
  const root = releasedProject(name);
  const state = join(root, '.unsorry');
  const [files, records] = [contents(root), await stored(root, 'proof-runs')];
  const [library, splits] = [await stored(root, 'library/Unsorry'), await stored(root, 'decompositions')];
  const [{ run_id: savedRun }] = rows(join(state, 'board.db'), 'select run_id from results');
  const events = rows(join(state, 'board.db'), 'select * from events');
  const server = join(scratch(), 'temporal');
  if (how === 'with its workflows') renameSync(join(state, 'temporal'), server);

  const opened = await unsorry(['status', root, '--json']);
  expect(opened).toMatchObject({ exitCode: 0, stderr: expect.stringContaining('must pass the gate again') });
  const status = JSON.parse(opened.stdout);
  expect(outcomesOf(status.goals)).toEqual(BEFORE);
  expect(status.sublemmas.map(({ outcome }) => outcome)).toEqual(['proved', 'open']);
  expect(status.tasks.map((task) => task.state).sort()).toEqual(['in-progress', 'in-review']);
  expect(await stored(root, 'proof-runs')).toEqual(records);
  expect([await stored(root, 'library/Unsorry'), await stored(root, 'decompositions')]).toEqual([library, splits]);
  expect(rows(join(state, 'board.db'), 'select * from events').slice(0, events.length)).toEqual(events);
  expect([contents(root), existsSync(join(state, 'temporal'))]).toEqual([files, false]);

  if (how === 'with its workflows') {
    // No archive can show that its server ran here. This is the state as it is after an upgrade in place, and a move.
    renameSync(server, join(state, 'temporal'));
    const seal = JSON.parse(readFileSync(join(state, 'seal.json'), 'utf8'));
    writeFiles(state, { 'seal.json': JSON.stringify({ ...seal, root: `/tmp/released/${name}` }) });
  }
  const env = { UNSORRY_SESSION_HOURS: '8760', UNSORRY_RECOVERY: '0' };
  const { outcomes, report, stderr } = await runJson(root, ['--budget', '2', '--write'], { env });
  expect(stderr).not.toContain('must pass the gate again');
  expect(outcomes).toEqual({ ...BEFORE, saved: 'proved', taken: 'proved', waiting: 'proved' });
  expect(report.goals.filter((goal) => goal.paused).map((goal) => goal.declaration)).toEqual(['paused']);
  const after = await stored(root, 'proof-runs');
  expect(after).toMatchObject(records);
  expect(Object.keys(after).filter((path) => path.includes(savedRun))).toHaveLength(1);
  expect(runsIn(after).filter((run) => run.endsWith(' proved'))).toHaveLength(5);
  if (how === 'with its workflows') {
    const query = "select status from executions_visibility where workflow_id glob 'prove-[st]a*'";
    const COMPLETED = 2;
    expect(rows(join(state, 'temporal/temporal.db'), query)).toContainEqual({ status: COMPLETED });
  }
  if (name === 'queue') expect((await unsorry(['validate', root])).exitCode).toBe(0);
  else expect(await plain('lean', ['Saved.lean'], root)).toMatchObject({ exitCode: 0, all: '' });
});
