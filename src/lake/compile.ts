import { existsSync } from 'node:fs';
import { readdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { InfrastructureError } from '../core/errors.js';
import type { LeanFile } from '../core/goal/workpiece.js';
import { leanCommand, leanFlags } from '../lean/launch.js';
import { assertFullyWritten } from '../tools/diskSpace.js';
import { runToEnd } from '../tools/run.js';
import type { Tools } from '../tools/tools.js';
import { BrokenImport } from './workspace.js';
import type { Module } from './graph.js';

/** The name of a compiled module's files, in the folder that holds them alone. */
export const STEM = 'module';
/** Their extensions. Any source gives an `.olean`, and one that starts with `module` gives the rest too. */
export const PARTS = ['.ir.sig', '.ir', '.olean.private', '.olean.server', '.olean'];

const DEADLINE_MINUTES = { own: 120, untrusted: 15 };
const MAX_MESSAGE = 2000;

/** Options that are left out: an import with holes must still load, and one run of Lean must write all its files. */
const DROPPED = /^(weak\.)?(warningAsError|compiler\.postponeCompile)$/;

/** With a set-up file, Lean takes the text to be at the user's path, from which `include_str` finds its files. */
async function inputArgs(file: LeanFile, folder: string): Promise<string[]> {
  const setup = { name: file.module, isModule: false, importArts: {}, dynlibs: [], plugins: [], options: {} };
  await writeFile(join(folder, 'setup.json'), JSON.stringify(setup));
  return [`--setup=${join(folder, 'setup.json')}`, '--stdin', join(file.root, file.path)];
}

/** Sandboxed code may have left anything in its folder, such as a link to a file that it cannot read itself. */
async function keepOnlyParts(folder: string): Promise<void> {
  for (const file of await readdir(folder, { withFileTypes: true })) {
    const isPart = file.isFile() && PARTS.some((part) => file.name === STEM + part);
    if (!isPart) await rm(join(folder, file.name), { recursive: true });
  }
  if (!existsSync(join(folder, `${STEM}.olean`)))
    throw new BrokenImport('An import ended Lean before it was compiled.');
}

/** Compiles a module into an empty folder, which is the only one that Lean may write to. */
export async function compile(tools: Tools, file: LeanFile, module: Module, folder: string): Promise<void> {
  const stem = join(folder, STEM);
  const options = Object.fromEntries(Object.entries(file.options).filter(([name]) => !DROPPED.test(name)));
  const input = await inputArgs(file, folder);
  const args = [...leanFlags({ ...file, options }), ...module.settings.stack, '-o', `${stem}.olean`, ...input];
  const lean = join(file.toolchain.prefix, 'bin/lean');
  const command = await leanCommand(tools, file, lean, args, { writable: [folder] });
  const minutes = DEADLINE_MINUTES[file.untrusted ? 'untrusted' : 'own'];
  const { exitCode, signal, late, output } = await runToEnd(command, minutes * 60, file.text);
  assertFullyWritten(folder);
  if (exitCode === 0) return keepOnlyParts(folder);
  if (late) throw new BrokenImport(`The import ${file.path} did not compile in ${minutes} minutes.`);
  // Through the sandbox, a signal shows as 128 plus its number. A kill comes from outside; a crash comes from the text.
  if (signal === 'SIGKILL' || exitCode === 137 || (exitCode === undefined && !signal)) {
    throw new InfrastructureError(`Lean was stopped while it compiled ${file.path}, perhaps for want of memory.`);
  }
  const fromError = output.slice(Math.max(0, output.search(/^.*: error[:(]/m))).replaceAll(input.at(-1)!, file.path);
  throw new BrokenImport(`The import ${file.path} does not compile:\n${fromError.slice(0, MAX_MESSAGE) || signal}`);
}
