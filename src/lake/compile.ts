import { writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { InfrastructureError } from '../core/errors.js';
import type { LeanFile } from '../core/goal/workpiece.js';
import { leanCommand, leanFlags } from '../lean/launch.js';
import { assertFullyWritten } from '../tools/diskSpace.js';
import { withAwakeTimeout } from '../tools/timers.js';
import type { Tools } from '../tools/tools.js';
import { BrokenImport } from './workspace.js';
import type { Module } from './graph.js';

const DEADLINE_MINUTES = { own: 120, untrusted: 15 };
const MAX_MESSAGE = 2000;

/** Options that are left out: an import with holes must still load, and one run of Lean must write all its files. */
const DROPPED = /^(weak\.)?(warningAsError|compiler\.postponeCompile)$/;

/** With a set-up file, Lean takes the text to be at the user's path, from which `include_str` finds its files. */
async function inputArgs(file: LeanFile, scratch: string): Promise<string[]> {
  const setup = { name: file.module, isModule: false, importArts: {}, dynlibs: [], plugins: [], options: {} };
  await writeFile(join(scratch, 'setup.json'), JSON.stringify(setup));
  return [`--setup=${join(scratch, 'setup.json')}`, '--stdin', join(file.root, file.path)];
}

/** Compiles a module to `stem.olean` and its companions, whose folder is the only one that Lean may write to. */
export async function compile(tools: Tools, file: LeanFile, module: Module, stem: string): Promise<void> {
  const scratch = dirname(stem);
  const options = Object.fromEntries(Object.entries(file.options).filter(([name]) => !DROPPED.test(name)));
  const input = await inputArgs(file, scratch);
  const args = [...leanFlags({ ...file, options }), ...module.settings.stack, '-o', `${stem}.olean`, ...input];
  const command = await leanCommand(tools, file, join(file.toolchain.prefix, 'bin/lean'), args, {
    writable: [scratch],
  });
  const minutes = DEADLINE_MINUTES[file.untrusted ? 'untrusted' : 'own'];
  const { tether } = await import('../tools/tether.js');
  const {
    failed,
    exitCode,
    signal: ending,
    stdout,
    stderr,
    late,
  } = await withAwakeTimeout(minutes * 60_000, async (signal) => ({
    ...(await tether(command, { input: file.text, signal })),
    late: signal.aborted,
  }));
  assertFullyWritten(scratch);
  if (!failed) return;
  if (late) throw new BrokenImport(`The import ${file.path} did not compile in ${minutes} minutes.`);
  // Through the sandbox, a signal shows as 128 plus its number. A kill comes from outside; a crash comes from the text.
  if (ending === 'SIGKILL' || exitCode === 137 || (exitCode === undefined && !ending)) {
    throw new InfrastructureError(`Lean was stopped while it compiled ${file.path}, perhaps for want of memory.`);
  }
  const output = `${stdout}\n${stderr}`.replaceAll(input.at(-1)!, file.path);
  const fromError = output.slice(Math.max(0, output.search(/^.*: error[:(]/m))).trim();
  throw new BrokenImport(`The import ${file.path} does not compile:\n${fromError.slice(0, MAX_MESSAGE) || ending}`);
}
