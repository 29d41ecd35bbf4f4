import { execFileSync } from 'node:child_process';
import { lstatSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { normalise } from '../../src/core/leanText/source.js';
import { leanCommand, leanFlags } from '../../src/lean/launch.js';
import { openWorkspace } from '../../src/lake/index.js';
import { tether } from '../../src/tools/tether.js';
import { toolchain, tools } from '../support/lean.js';
import { scratch } from '../support/scratch.js';

export const sourcesOf = (texts, name = 'base') => ({ name, texts: new Map(Object.entries(texts)) });

/** A workspace, with the names of the modules that it compiles. */
export function open(root, options = {}) {
  const built = [];
  const stateDir = options.stateDir ?? scratch();
  const report = (line) => built.push(line.replace('Building ', ''));
  const workspace = openWorkspace({ root, stateDir, tools, jobs: 2, untrusted: false, report, ...options });
  const onDisk = async (changes = {}) => {
    const read = (path) => [path, normalise(readFileSync(join(root, path), 'utf8'))];
    return sourcesOf({ ...Object.fromEntries((await workspace.listSources()).map(read)), ...changes });
  };
  return { workspace, built, stateDir, onDisk };
}

/** What Lean prints for a prepared file. */
export async function elaborate(file) {
  const command = await leanCommand(tools, file, join(toolchain.prefix, 'bin/lean'), [...leanFlags(file), '--stdin']);
  const { stdout, stderr } = await tether(command, { input: file.text });
  return stdout + stderr;
}

/** Lake keeps its artifact cache in the project, since it is given no home folder. */
export function lake(cwd, ...args) {
  execFileSync(join(toolchain.prefix, 'bin/lake'), args, { cwd, env: tools.leanEnv(toolchain), stdio: 'pipe' });
}

/** Tools with which nothing can be asked of Lake or Lean. */
export const noProcess = {
  ...tools,
  leanEnv: () => {
    throw new Error('A process was started.');
  },
};

/** Changes if anything below the folder is written, linked to, added or removed. */
export function fingerprint(folder) {
  return readdirSync(folder, { recursive: true }).map((path) => [path, lstatSync(join(folder, path)).ctimeMs]);
}
