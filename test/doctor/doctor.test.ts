import { chmodSync, cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import getPort from 'get-port';
import pg from 'pg';
import { diagnose } from '../../src/doctor/index.js';
import { hasPatchedKernel } from '../../src/tools/version.js';
import { openState } from '../../src/project/state.js';
import { baseEnv, unsorry } from '../support/cli.js';
import { git } from '../support/gitRemote.js';
import { toolchain } from '../support/lean.js';
import { startPostgres } from '../support/postgres.js';
import { easy, queueOf } from '../support/queues.js';
import { scratch, writeFiles } from '../support/scratch.js';
import { temporalServer } from '../support/temporal.js';

const project = scratch({ 'A.lean': easy('a') });
const queue = queueOf({ a: easy('a') });

/** A folder of shell scripts, to serve as PATH. */
function programs(scripts) {
  const folder = scratch(Object.fromEntries(Object.entries(scripts).map(([name, s]) => [name, `#!/bin/sh\n${s}\n`])));
  for (const name of Object.keys(scripts)) chmodSync(join(folder, name), 0o755);
  return folder;
}

/** Each check as one line. The machine has no programs unless `env` gives it some. */
async function examine(path, env) {
  const checks = await diagnose(path, { PATH: programs({}), HOME: scratch(), UNSORRY_CACHE: scratch(), ...env });
  return (name) => checks.flatMap((c) => (c.name === name ? `${c.status}: ${c.message}` : [])).join('\n');
}

test('a sound machine passes every check, and the project is left as it was', async () => {
  const { exitCode, stdout } = await unsorry(['doctor', project]);
  const names = ['Lean', 'Lake', 'kernel', 'self-test', 'git', 'Temporal', 'sandbox', 'database', 'remote', 'provider'];
  expect(stdout.match(/(?<=^ok +|^note +(?=kernel))[\w-]+/gm)).toEqual(names);
  expect(stdout).toMatch(hasPatchedKernel(toolchain) ? /^ok +kernel/m : /^note +kernel .*may declare no new type/m);
  expect([exitCode, readdirSync(project)]).toEqual([0, ['A.lean']]);
});

test('a bare machine gets a remedy for each fault, and nothing is installed', async () => {
  const cache = scratch();
  const env = { PATH: programs({ micromamba: `: > ${cache}/asked` }), HOME: scratch(), UNSORRY_CACHE: cache };
  const { exitCode, stdout } = await unsorry(['doctor', queue, '--json', '--provider', 'anthropic'], { env });
  const faults = JSON.parse(stdout).checks.filter(({ status }) => status === 'fault');
  expect(Object.fromEntries(faults.map(({ name, message }) => [name, message]))).toEqual({
    Lean: expect.stringContaining('elan toolchain install'),
    git: expect.stringContaining('Install git'),
    Temporal: expect.stringContaining('Put `temporal` on PATH'),
    ...(process.platform === 'linux' && { sandbox: expect.stringContaining('apt install bubblewrap') }),
    provider: expect.stringContaining('ANTHROPIC_API_KEY is not set'),
  });
  expect([exitCode, readdirSync(cache)]).toEqual([1, []]);
});

test('programs that are old or broken are named, and elan is not asked for a toolchain', async () => {
  const asked = scratch();
  const PATH = programs({
    git: 'echo git version 2.30.1',
    temporal: 'exit 1',
    bwrap: 'echo No permissions >&2; exit 1',
    elan: `: > ${asked}/elan`,
  });
  const said = await examine(project, { PATH });
  expect(said('git')).toMatch(/^fault: git version 2.30.1 is too old/);
  expect(said('Temporal')).toMatch(/^fault: .* does not run/);
  if (process.platform === 'linux') expect(said('sandbox')).toMatch(/^note: .*No permissions.*needs none/s);
  expect([said('Lean'), readdirSync(asked)]).toEqual([expect.stringMatching(/^fault/), []]);
});

test('a toolchain that starts, and cannot compile the gate, fails the self-test', async () => {
  const prefix = scratch({ 'include/lean/version.h': '#define LEAN_VERSION_STRING "4.33.1"\n' });
  cpSync(programs({ lean: '[ "$1" = --version ] || { echo no such constant; exit 1; }' }), join(prefix, 'bin'), {
    recursive: true,
  });
  const said = await examine(project, { PATH: join(prefix, 'bin') });
  expect([said('Lean'), said('kernel')]).toEqual(Array(2).fill(expect.stringMatching(/^ok/)));
  expect(said('self-test')).toMatch(/^fault: Lean 4.33.1 cannot compile the proof gate.*no such constant/s);
});

test('every bad setting is reported, with a path that does not exist', async () => {
  const said = await examine(join(project, 'missing'), { UNSORRY_JOBS: 'many', UNSORRY_LAND: 'mail' });
  expect(said('settings')).toMatch(/^fault: UNSORRY_JOBS cannot be "many".*\nfault: UNSORRY_LAND/);
  expect(said('project')).toMatch(/^fault: .* does not exist/);
});

test('no provider is called, and no key is shown', async () => {
  const ran = scratch();
  const agent = await examine(project, { UNSORRY_PROVIDER: 'command', UNSORRY_COMMAND: `: > ${ran}/agent` });
  expect([agent('provider'), readdirSync(ran)]).toEqual([expect.stringMatching(/^ok/), []]);
  const absent = await examine(project, { UNSORRY_PROVIDER: 'command', UNSORRY_COMMAND: 'codex' });
  expect(absent('provider')).toMatch(/^fault: codex is not on PATH/);
  const OPENAI_BASE_URL = `http://127.0.0.1:${await getPort()}/v1`;
  const env = { UNSORRY_PROVIDER: 'openai', UNSORRY_MODEL: 'm', OPENAI_API_KEY: 'sk-12345678abc', OPENAI_BASE_URL };
  expect((await examine(project, env))('provider')).toBe(`ok: openai: m at ${OPENAI_BASE_URL} (not called)`);
});

test("a remote's settings, its address and its branch are checked", async () => {
  const remote = scratch();
  git(remote, 'init', '--initial-branch=main');
  git(remote, 'commit', '--allow-empty', '-m', 'Start');
  const PATH = programs({ git: `PATH='${baseEnv.PATH}' exec git "$@"` });
  const said = async (env) => (await examine(queue, { PATH, UNSORRY_REMOTE: remote, ...env }))('remote');
  expect(await said({})).toMatch(/^ok: The branch main/);
  expect(await said({ UNSORRY_BRANCH: 'trunk' })).toMatch(/^fault: .* has no branch "trunk"/);
  expect(await said({ UNSORRY_REMOTE: join(remote, 'gone') })).toMatch(/^fault: git ls-remote failed/);
  expect(await said({ UNSORRY_LAND: 'pull-request' })).toMatch(/^fault: .*needs GITHUB_TOKEN/);
});

test('a damaged SQLite board is reported, and left where it is', async () => {
  const root = scratch({ 'A.lean': easy('a') });
  const junk = 'not a database '.repeat(1000);
  writeFiles(root, { '.unsorry/board.db': junk });
  expect((await examine(root, {}))('database')).toMatch(/^note: .* was copied here/);
  await openState(root, async () => {});
  expect((await examine(root, {}))('database')).toMatch(/^note: .* is damaged/);
  expect(readFileSync(join(root, '.unsorry/board.db'), 'utf8')).toBe(junk);
});

test('PostgreSQL and Temporal are reached and not changed, and are missed once they stop', async () => {
  const [postgres, temporal] = await Promise.all([startPostgres(), temporalServer()]);
  const url = (await postgres.database()).replace('@', ':pass-w0rd-1@');
  const env = { UNSORRY_DATABASE_URL: url, TEMPORAL_ADDRESS: temporal.address };
  try {
    const said = await examine(project, env);
    expect([said('database'), said('Temporal')]).toEqual(Array(2).fill(expect.stringMatching(/^ok/)));
    const pool = new pg.Pool({ connectionString: url });
    const tables = await pool.query("select * from pg_tables where schemaname = 'public'").finally(() => pool.end());
    expect(tables.rows).toEqual([]);
    const other = await examine(project, { ...env, TEMPORAL_NAMESPACE: 'absent' });
    expect(other('Temporal')).toMatch(/^fault: The namespace "absent"/);
  } finally {
    await Promise.all([postgres.stop(), temporal.close()]);
  }
  const said = await examine(project, env);
  expect(said('database')).toMatch(/^fault: .*Start PostgreSQL/s);
  expect(said('database')).not.toContain('w0rd');
  expect(said('Temporal')).toMatch(/^fault: There is no answer/);
});
