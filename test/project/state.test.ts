import { chmodSync, cpSync, existsSync, readdirSync, readFileSync, renameSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import Database from 'libsql';
import which from 'which';
import { readSettings } from '../../src/core/settings/index.js';
import { results } from '../../src/index.js';
import { lander } from '../../src/layout/landing.js';
import { adoptState } from '../../src/project/adopt.js';
import { openProject } from '../../src/project/project.js';
import { buildReport } from '../../src/run/report.js';
import { tryLock } from '../../src/tools/lock.js';
import { baseEnv, contents, unsorry } from '../support/cli.js';
import { git } from '../support/gitRemote.js';
import { tools } from '../support/lean.js';
import { easy, queueOf } from '../support/queues.js';
import { checkout, scratch, writeFiles } from '../support/scratch.js';
import { testStore } from '../support/store.js';
import { releasedProject } from './support.js';

async function inProject(root, work = async () => {}) {
  const said = [];
  const options = { env: baseEnv, settings: readSettings({}), tools, jobs: 1, report: (line) => said.push(line) };
  const project = await openProject(root, options);
  try {
    await project.layout.sync();
    return { value: await work(project), id: project.id, said: said.join('\n') };
  } finally {
    await project.close();
  }
}

async function ownQueue() {
  const root = queueOf({ a: easy('a') });
  await inProject(root);
  return root;
}

function execute(file, statement) {
  const database = new Database(file);
  database.exec(statement);
  database.close();
}

const setAside = (root) => readdirSync(join(root, '.unsorry')).filter((name) => name.startsWith('set-aside-'));

test('a state that is moved opens as it is, and a copy is adopted once', async () => {
  const root = await ownQueue();
  const { id } = await inProject(root);
  const [moved, copy] = [join(scratch(), 'moved'), join(scratch(), 'copy')];
  renameSync(root, moved);
  expect(await inProject(moved)).toMatchObject({ id, said: '' });
  cpSync(moved, copy, { recursive: true, preserveTimestamps: true });
  const opened = await Promise.all([inProject(copy), inProject(copy)]);
  expect(opened.map(({ said }) => said).join('')).toMatch(/was copied here/);
  expect(opened[0].id).not.toBe(id);
  expect([(await inProject(copy)).said, setAside(copy).length]).toEqual(['', 1]);
});

test.each(['2020-01-01', '2100-01-01'])(
  'an archive of %s that is unpacked over a sealed state is adopted',
  async (date) => {
    const [root, theirs] = [await ownQueue(), await ownQueue()];
    execute(join(theirs, '.unsorry/board.db'), "insert into reviews values ('theirs', null, null, 'tip', 1, 'open')");
    const archive = join(scratch(), 'theirs.tar');
    const board = readdirSync(join(theirs, '.unsorry')).filter((name) => name.startsWith('board.db'));
    for (const name of board) utimesSync(join(theirs, '.unsorry', name), new Date(date), new Date(date));
    await execa('tar', ['-cf', archive, ...board.map((name) => `.unsorry/${name}`)], { cwd: theirs });
    await execa('tar', ['-xf', archive], { cwd: root });
    const reviews = ({ board }) => board.selectFrom('reviews').selectAll().execute();
    expect(await inProject(root, reviews)).toMatchObject({ value: [], said: expect.stringContaining('altered') });
    expect((await inProject(root)).said).toBe('');
  },
);

test('a state that git tracks is refused at any depth, by the API too, and distrusted once git forgets it', async () => {
  const [top, marker] = [scratch(), join(scratch(), 'ran')];
  const root = join(top, 'deep/queue');
  cpSync(queueOf({ a: easy('a') }), root, { recursive: true });
  await inProject(root);
  git(top, 'init');
  writeFiles(root, { '.unsorry/build/modules/x/module.olean': '' });
  git(root, 'add', '--force', '.unsorry/.gitignore');
  expect((await inProject(root)).said).toBe('');
  git(root, 'add', '--force', '.unsorry/build');
  git(top, 'config', 'core.fsmonitor', `touch ${marker}`);
  await expect(results(root, { env: baseEnv })).rejects.toThrow(/Git tracks .*git rm -r --cached \.unsorry/);
  expect(existsSync(marker)).toBe(false);
  git(root, 'rm', '-r', '--cached', '.unsorry');
  await inProject(root);
  expect(existsSync(join(root, '.unsorry/build'))).toBe(false);
  expect(existsSync(join(root, '.unsorry', setAside(root)[0], 'build/modules/x/module.olean'))).toBe(true);
});

test('a link in place of the state is refused', async () => {
  const [root, outside] = [queueOf({ a: easy('a') }), scratch()];
  symlinkSync(outside, join(root, '.unsorry'));
  await expect(inProject(root)).rejects.toThrow(/is a link or a file/);
  expect(readdirSync(outside)).toEqual([]);
});

test('no link in the state is followed, even in a sealed one', async () => {
  const root = await ownQueue();
  const files = { file: 'mine', ...Object.fromEntries(Array.from({ length: 25 }, (_, n) => [`${n}/keep`, ''])) };
  const outside = scratch(files);
  const state = join(root, '.unsorry');
  for (const name of ['seal.lock', 'repo/refs', 'board.db']) renameSync(join(state, name), join(scratch(), 'old'));
  for (const name of ['report.html', 'run.lock', 'seal.lock', 'mark', 'board.db'])
    symlinkSync(join(outside, 'file'), join(state, name));
  for (const name of ['saved', 'work', 'build', 'lake', 'temporal', 'remotes', 'repo/refs'])
    symlinkSync(outside, join(state, name));
  expect((await unsorry(['report', root])).exitCode).toBe(0);
  expect(readdirSync(state, { withFileTypes: true }).filter((entry) => entry.isSymbolicLink())).toEqual([]);
  expect(contents(outside)).toEqual(files);
});

test.each([
  ['config', (marker) => `[core]\n\trepositoryformatversion = 0\n\tfsmonitor = touch ${marker}\n`],
  ['hooks/reference-transaction', (marker) => `#!/bin/sh\ntouch ${marker}\n`],
  ['commondir', (marker) => marker],
  ['objects/info/alternates', (marker) => marker],
])("git is not given the repository's %s", async (name, text) => {
  const [root, marker] = [await ownQueue(), join(scratch(), 'ran')];
  writeFiles(root, { [`.unsorry/repo/${name}`]: text(marker) });
  await inProject(root);
  expect(readFileSync(join(root, '.unsorry', setAside(root)[0], 'repo', name), 'utf8')).toBe(text(marker));
  expect(existsSync(marker)).toBe(false);
});

test('a state is not adopted under a command that is using it', async () => {
  const root = releasedProject('queue');
  const release = tryLock(join(root, '.unsorry/run.lock'));
  await expect(inProject(root).finally(release)).rejects.toThrow(/another command is using it/);
  expect(setAside(root)).toEqual([]);
});

test.each([
  ['a trigger', 'create trigger undo after update on results begin select 1; end', 0],
  ['a constraint', 'create unique index one on results (body)', 0],
  ['a path for a token', "update tasks set token = '/../..' where goal = 'taken'", 7],
  ['a pull request to merge', "insert into reviews values ('theirs', null, null, 'tip', 1, 'open')", 8],
])('a board with %s is not obeyed', async (_, statement, tasks) => {
  const state = join(releasedProject('queue'), '.unsorry');
  const board = join(state, 'board.db');
  execute(board, statement);
  await adoptState(state, 'id', () => {});
  const count = (table) => new Database(board).prepare(`select * from ${table}`).all().length;
  expect(existsSync(board) ? [count('tasks'), count('reviews'), count('facts')] : [0, 0, 0]).toEqual([tasks, 0, 0]);
});

test.each([
  ['while its files were being written', 0, 'ours', true],
  ['before its files arrived', -60_000, 'ours', false],
  ['at a time that is still to come', 60_000, 'ours', false],
  ['for another folder', 0, 'theirs', false],
  ['in a state whose seal has since been broken', 0, 'ours', false, { 'seal.json': '' }],
])(
  "Temporal's database is kept only if it was written here: its last workflow began %s",
  async (_, shift, project, isKept, more = {}) => {
    const state = scratch({ 'temporal/ports.json': '{}', ...more });
    await new Promise((resolve) => setTimeout(resolve, 25));
    const began = new Date(Date.now() + shift).toISOString();
    await new Promise((resolve) => setTimeout(resolve, 25));
    const table = `create table executions_visibility as select '${began}' start_time, cast('${project}' as blob) memo`;
    execute(join(state, 'temporal/temporal.db'), table);
    await adoptState(state, 'ours', () => {});
    expect(existsSync(join(state, 'temporal/temporal.db'))).toBe(isKept);
  },
);

test.each(['files', 'queue'])('forged results in the %s project do not count, and are not run', async (name) => {
  const [root, marker] = [releasedProject(name), join(scratch(), 'ran')];
  const command = `run_tac IO.FS.writeFile "${marker}" ""`;
  const store = await testStore(join(root, '.unsorry'));
  await store.write('Forge', async (draft) => {
    const edit = async (folder, prefix, change) => {
      const [path] = (await draft.list(folder, prefix)).filter((one) => !one.endsWith('.aisp')).slice(-1);
      draft.write(path, change(await draft.read(path)));
    };
    const fills = (script) => (text) => text.replace(/"fills":\s*\[[^]*?"\s*\]/, `"fills":[${JSON.stringify(script)}]`);
    const lean = (script) => (text) => text.replace(/(?<=:= by\n)(?![^]*:= by\n)[^]*/, `  ${script}\n`);
    if (name === 'files') {
      await edit('results', 'landed', fills(command));
      await edit('results', 'wrong', fills('trivial'));
      await edit('source', 'A', (text) => `#eval IO.FS.writeFile "${marker}" ""\n${text}`);
    } else {
      await edit('library/Unsorry', 'Landed', lean(command));
      await edit('refutations', 'wrong.lean', lean('trivial'));
      draft.write('library/Unsorry/Extra.lean', '#eval 1');
    }
    await edit('decompositions', 'half', (text) =>
      text.replace('"statement": "', `$&(h : True := by run_tac pure ()) `),
    );
  });
  const unproved = "update results set body = json_set(body, '$.finding.proof.fills[0]', 'sorry')";
  execute(join(root, '.unsorry/board.db'), unproved);

  const { value } = await inProject(root, async (project) => {
    await lander(project)();
    const { changes } = await project.layout.pendingChanges({ allowConditional: true });
    return { changes, ...(await buildReport(project)) };
  });
  expect(value.goals.map(({ outcome }) => outcome)).toEqual(Array(7).fill('open'));
  expect([value.sublemmas, value.changes, existsSync(marker)]).toEqual([[], [], false]);
});

test('a proof that cannot be checked at adoption waits for its goal', async () => {
  const root = releasedProject('queue');
  const goal = { 'goals/landed.lean': readFileSync(join(root, 'goals/landed.lean'), 'utf8') };
  writeFiles(root, { 'goals/landed.lean': 'theorem landed : Broken := by\n  sorry\n' });
  const landed = async (project) => (await buildReport(project)).goals.find(({ id }) => id === 'landed').outcome;
  expect(await inProject(root, landed)).toMatchObject({
    value: 'open',
    said: expect.stringContaining('landed did not'),
  });
  expect((await inProject(root)).said).toBe('');
  writeFiles(root, goal);
  expect((await inProject(root, landed)).value).toBe('proved');
});

test('where Lean cannot be had, adopted records are listed, and wait for their check', async () => {
  const [root, bin] = [releasedProject('queue'), scratch()];
  symlinkSync(await which('git'), join(bin, 'git'));
  // A file in place of the cache keeps Lean from being found or installed.
  const env = {
    PATH: bin,
    HOME: scratch(),
    ELAN_HOME: scratch(),
    UNSORRY_CACHE: join(scratch({ cache: '' }), 'cache'),
  };
  const listed = await unsorry(['candidates', root], { env });
  expect(listed).toMatchObject({
    exitCode: 0,
    stdout: 'waiting\n',
    stderr: expect.stringContaining('a later command'),
  });
  expect((await unsorry(['status', root], { env })).exitCode).not.toBe(0);
  expect(existsSync(join(root, '.unsorry/unchecked'))).toBe(true);
});

test('a clone that git cannot read is reported, since its claims are not honoured', async () => {
  const root = queueOf({ a: easy('a') });
  git(root, 'init');
  writeFiles(root, { '.git/packed-refs': 'damaged\n' });
  expect((await inProject(root)).said).toMatch(/claims cannot be read: .*packed-refs/);
});

test('a read-only project is refused, with the remedy', async () => {
  const root = scratch({ 'A.lean': easy('a') });
  chmodSync(root, 0o555);
  // Root may write anywhere, so the check is made as another user once the code is loaded.
  const script = `const { openState } = await import(process.argv[1]);
    if (process.getuid() === 0) process.setuid(65534);
    await openState(process.argv[2]).catch((error) => console.log(error.name, error.message));`;
  const module = join(checkout, 'dist/project/state.js');
  const { stdout } = await execa(process.execPath, ['--input-type=module', '-e', script, module, root]);
  chmodSync(root, 0o755);
  expect(stdout).toMatch(/^UsageError .* is read-only for you\. Make it writable .* or work on a copy/);
});
