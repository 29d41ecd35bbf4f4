import { cpSync, existsSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { baseEnv } from '../support/cli.js';
import { git } from '../support/gitRemote.js';
import { easy } from '../support/queues.js';
import { checkout, scratch, writeFiles } from '../support/scratch.js';

const INSTALL_MS = 900_000;
const manifest = JSON.parse(readFileSync(join(checkout, 'package.json'), 'utf8'));

async function npm(cwd, ...args) {
  const ran = await execa('npm', [...args, '--prefer-offline', '--no-audit', '--no-fund', '--loglevel=error'], {
    cwd,
    reject: false,
  });
  if (ran.failed) throw new Error(`npm ${args[0]} failed:\n${ran.stderr}`);
  return ran;
}

/** A repository of the checkout's files as they are now. Packing the checkout itself would rebuild it under other tests. */
function copyOfCheckout() {
  const copy = scratch();
  const paths = git(checkout, 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0');
  for (const path of paths.filter((path) => path && existsSync(join(checkout, path)))) {
    cpSync(join(checkout, path), join(copy, path));
  }
  git(copy, 'init', '--quiet');
  git(copy, 'add', '.');
  git(copy, 'commit', '--quiet', '-m', 'Copy');
  return copy;
}

/** Any write changes the time of a file or of its folder. */
function fingerprint(folder) {
  const paths = ['', ...readdirSync(folder, { recursive: true })];
  return Object.fromEntries(paths.map((path) => [path, lstatSync(join(folder, path)).ctimeMs]));
}

async function install(spec) {
  const home = scratch({ 'package.json': '{ "private": true, "type": "module" }', 'lean/Goal.lean': easy('swap') });
  await npm(home, 'install', spec);
  const folder = join(home, 'node_modules', manifest.name);
  const before = fingerprint(folder);
  return {
    home,
    execute: (file, ...args) => execa(file, args, { cwd: home, env: baseEnv, extendEnv: false }),
    goal: () => readFileSync(join(home, 'lean/Goal.lean'), 'utf8'),
    expectUntouched: () => expect(fingerprint(folder)).toEqual(before),
  };
}

const PROVED = /^theorem swap \(n : Nat\) : n \+ 1 = 1 \+ n := (?![^]*sorry)/;

/** It has no way to exit but running out of work. */
const PROGRAM = `
import { results, run, UsageError } from '${manifest.name}';

const stop = new AbortController();
const stopped = await run('lean', { signal: stop.signal, onMessage: () => stop.abort('enough') }).catch((why) => why);
const refused = await run('lean', { jobs: 0 }).catch((error) => error instanceof UsageError);
const report = await run('lean', { write: true, jobs: 1 });
const handlers = ['SIGINT', 'SIGTERM'].map((name) => process.listenerCount(name));
console.log(JSON.stringify({ stopped, refused, report, handlers, results: await results('lean') }));
`;

const copy = copyOfCheckout();

test('the build leaves the command executable', () => {
  expect(statSync(join(checkout, manifest.bin.unsorry)).mode & 0o111).toBe(0o111);
});

test(
  'from the tarball, the command proves a goal and reports on it',
  async () => {
    // The git URL pays for a build, so this one reuses the checkout's.
    cpSync(join(checkout, 'dist'), join(copy, 'dist'), { recursive: true });
    symlinkSync(join(checkout, 'node_modules'), join(copy, 'node_modules'));
    const { stdout } = await npm(copy, 'pack', '--ignore-scripts', '--json');
    const [{ filename, files, size }] = JSON.parse(stdout.slice(stdout.search(/^\[/m)));
    expect(files.map(({ path }) => path).filter((path) => /^(src|test)\/|\.(png|tsbuildinfo)$/.test(path))).toEqual([]);
    expect(size).toBeLessThan(2 ** 21);

    const { home, execute, goal, expectUntouched } = await install(join(copy, filename));
    const bin = join(home, 'node_modules/.bin/unsorry');
    await execute(bin, 'run', 'lean', '--write', '--jobs', '1');
    expect(goal()).toMatch(PROVED);
    expect(readFileSync((await execute(bin, 'report', 'lean')).stdout, 'utf8')).toContain('"declaration":"swap"');
    expectUntouched();
  },
  INSTALL_MS,
);

test(
  'from a git URL, the API proves a goal, and leaves the process to end by itself',
  async () => {
    const { home, execute, goal, expectUntouched } = await install(`git+${pathToFileURL(copy).href}`);
    expect((await execute(join(home, 'node_modules/.bin/unsorry'), '--version')).stdout).toBe(manifest.version);
    writeFiles(home, { 'prove.js': PROGRAM });
    const { stdout, stderr } = await execute(process.execPath, 'prove.js');
    expect(JSON.parse(stdout)).toMatchObject({
      stopped: 'enough',
      refused: true,
      report: { goals: [{ declaration: 'swap', outcome: 'proved' }], written: ['Goal.lean'] },
      handlers: [0, 0],
      results: { goals: [{ outcome: 'proved', written: true, proof: expect.stringMatching(PROVED) }] },
    });
    expect([goal(), stderr]).toEqual([expect.stringMatching(PROVED), '']);
    expectUntouched();
  },
  INSTALL_MS,
);
