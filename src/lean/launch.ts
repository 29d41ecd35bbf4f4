import { delimiter } from 'node:path';
import type { LeanFile } from '../core/goal/workpiece.js';
import type { Command } from '../tools/tether.js';
import type { Confinement, Tools } from '../tools/tools.js';

/** The flags that give `lean` a file's Lake options and native libraries. */
export function leanFlags(file: LeanFile): string[] {
  return [
    ...Object.entries(file.options).map(([name, value]) => `-D${name}=${value}`),
    ...file.dynlibs.map((path) => `--load-dynlib=${path}`),
    ...file.plugins.map((path) => `--plugin=${path}`),
  ];
}

/** Files with the same build settings and the same imports can share a warm process. */
export function settingKey(file: LeanFile): string {
  return JSON.stringify([
    file.toolchain.prefix,
    file.root,
    file.searchPath,
    leanFlags(file),
    file.stamp,
    file.untrusted,
  ]);
}

/** A program that sees the file's imports, confined when the file is untrusted. */
export async function leanCommand(
  tools: Tools,
  file: LeanFile,
  program: string,
  args: string[],
  extra: Partial<Confinement> = {},
): Promise<Command> {
  const env = { ...tools.leanEnv(file.toolchain), LEAN_PATH: file.searchPath.join(delimiter) };
  const command = { file: program, args, cwd: file.root, env };
  if (!file.untrusted) return command;
  const readable = [file.toolchain.prefix, ...file.searchPath, ...file.dynlibs, ...file.plugins];
  return (await tools.sandbox())(command, {
    readable: [...readable, ...(extra.readable ?? [])],
    writable: extra.writable ?? [],
  });
}
