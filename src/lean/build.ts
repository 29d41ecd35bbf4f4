import { existsSync } from 'node:fs';
import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { InfrastructureError, messageOf, UsageError } from '../core/errors.js';
import type { Toolchain } from '../core/goal/workpiece.js';
import { digest } from '../tools/files.js';
import { assertFullyWritten } from '../tools/diskSpace.js';
import { withCacheLock } from '../tools/lock.js';
import { packageFile } from '../tools/packageFile.js';
import { run } from '../tools/run.js';
import type { Tools } from '../tools/tools.js';
import { DEFAULT_TOOLCHAIN } from '../tools/version.js';

/** Lean code that ships with the package, and is compiled for the user's toolchain. */
export interface LeanProgram {
  /** Its folder, in the package and in the cache. */
  folder: string;
  /** What messages call it. */
  title: string;
  /** Each module with those that it imports, which come before it. */
  modules: Record<string, string[]>;
  /** The file to make, and what `leanc` needs to link it. */
  output: string;
  linkFlags(prefix: string): string[];
}

async function compile(tools: Tools, toolchain: Toolchain, program: LeanProgram, cwd: string): Promise<void> {
  const env = { ...tools.leanEnv(toolchain), LEAN_PATH: cwd };
  const tool = (name: string, args: string[]): Promise<string> =>
    run({ file: join(toolchain.prefix, 'bin', name), args, cwd, env });
  const elaborated = new Map<string, Promise<string>>();
  const objects = Object.entries(program.modules).map(async ([name, imports]) => {
    const ready = Promise.all(imports.map((other) => elaborated.get(other)));
    elaborated.set(
      name,
      ready.then(() => tool('lean', ['-o', `${name}.olean`, '-c', `${name}.c`, `${name}.lean`])),
    );
    await elaborated.get(name);
    await tool('leanc', ['-O1', '-DNDEBUG', '-DLEAN_EXPORTING', '-c', `${name}.c`]);
    return `${name}.o`;
  });
  await Promise.allSettled(objects);
  await tool('leanc', ['-o', program.output, ...(await Promise.all(objects)), ...program.linkFlags(toolchain.prefix)]);
}

/** The path of a program's output, which is compiled into the cache once for each toolchain. */
export async function compiled(
  tools: Tools,
  toolchain: Toolchain,
  program: LeanProgram,
  report?: (line: string) => void,
): Promise<string> {
  const names = Object.keys(program.modules).map((name) => `${name}.lean`);
  const texts = await Promise.all(names.map((name) => readFile(packageFile(`${program.folder}/${name}`), 'utf8')));
  const home = join(tools.cache, program.folder, `lean-${digest([toolchain.version, toolchain.prefix, texts])}`);
  const output = join(home, program.output);
  if (existsSync(output)) return output;
  return withCacheLock(`${home}.lock`, async () => {
    if (existsSync(output)) return output;
    report?.(`Compiling ${program.title} for Lean ${toolchain.version}. This is done once, and takes about 15 s.`);
    const folder = join(home, 'build');
    try {
      await mkdir(folder, { recursive: true });
      await Promise.all(names.map((name, index) => writeFile(join(folder, name), texts[index]!)));
      await compile(tools, toolchain, program, folder).catch((cause: unknown) => {
        assertFullyWritten(folder);
        if (!existsSync(join(toolchain.prefix, 'bin', 'lean')))
          throw new InfrastructureError(messageOf(cause), { cause });
        const remedy = `Check that its \`leanc\` works, or put ${DEFAULT_TOOLCHAIN} in lean-toolchain.`;
        const message = `Lean ${toolchain.version} cannot compile ${program.title}. ${remedy}\n${messageOf(cause)}`;
        throw new UsageError(message, { cause });
      });
      await rename(join(folder, program.output), output);
      return output;
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  });
}
