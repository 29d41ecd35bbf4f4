import { readdirSync, readFileSync } from 'node:fs';
import { delimiter, dirname, join, relative } from 'node:path';
import { execa } from 'execa';
import { toolchain, tools } from './lean.js';
import { checkout } from './scratch.js';

export const BIN = join(checkout, 'dist/cli/main.js');

/** The tools that the tests found, and none of the machine's own settings or keys. */
export const baseEnv = {
  PATH: [join(toolchain.prefix, 'bin'), dirname(await tools.temporal()), process.env.PATH].join(delimiter),
  HOME: process.env.HOME,
  UNSORRY_CACHE: tools.cache,
};

/** Runs the built command. Await it for `exitCode`, `stdout` and `stderr`. */
export function unsorry(args, { env = {}, ...options } = {}) {
  const settings = {
    reject: false,
    extendEnv: false,
    env: { ...baseEnv, ...env },
    stripFinalNewline: false,
    // A command that is told to stop takes what time it needs.
    forceKillAfterDelay: false,
    ...options,
  };
  return execa(process.execPath, [BIN, ...args], settings);
}

/** `unsorry run --json`, with its report and each goal's outcome by declaration. */
export async function runJson(path, args = [], options = {}) {
  const ran = await unsorry(['run', path, '--json', ...args], options);
  if (!ran.stdout) throw new Error(`The run printed nothing, and exited ${ran.exitCode}:\n${ran.stderr}`);
  const report = JSON.parse(ran.stdout);
  const outcomes = Object.fromEntries(report.goals.map((goal) => [goal.declaration, goal.outcome]));
  return { exitCode: ran.exitCode, stderr: ran.stderr, report, outcomes };
}

/** Runs one of the toolchain's programs as a user would. */
export function plain(program, args, cwd) {
  return execa(program, args, { cwd, reject: false, all: true, extendEnv: false, env: baseEnv });
}

/** The bytes of every file in a folder, but for the swarm's own state. */
export function contents(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map((entry) => relative(folder, join(entry.parentPath, entry.name)));
  const own = paths.filter((path) => !path.startsWith('.unsorry/')).sort();
  return Object.fromEntries(own.map((path) => [path, readFileSync(join(folder, path), 'utf8')]));
}

/** The texts of the files in one folder of the swarm's own repository. */
export async function stored(project, folder) {
  const git = async (...args) => (await execa('git', ['--git-dir', join(project, '.unsorry/repo'), ...args])).stdout;
  const paths = (await git('ls-tree', '-r', '--name-only', 'HEAD', '--', folder)).split('\n').filter(Boolean);
  return Object.fromEntries(await Promise.all(paths.map(async (path) => [path, await git('show', `HEAD:${path}`)])));
}

/** Polls until `probe` gives something. The test's own timeout bounds it. */
export async function eventually(probe) {
  for (;;) {
    const value = await probe();
    if (value) return value;
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
}
