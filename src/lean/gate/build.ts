import { existsSync } from 'node:fs';
import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf, UsageError } from '../../core/errors.js';
import type { Toolchain } from '../../core/goal/workpiece.js';
import { assertFullyWritten } from '../../tools/diskSpace.js';
import { digest } from '../../tools/files.js';
import { withCacheLock } from '../../tools/lock.js';
import { packageFile } from '../../tools/packageFile.js';
import { run } from '../../tools/run.js';
import type { Tools } from '../../tools/tools.js';
import { DEFAULT_TOOLCHAIN } from '../../tools/version.js';

const SOURCES = packageFile('audit/');

/** Each module with those that it imports, which come before it. */
export const MODULES = {
  Wire: [],
  Stubs: ['Wire'],
  Auditor: ['Stubs'],
  Report: ['Wire'],
  Compiler: ['Report', 'Stubs'],
  Main: ['Auditor', 'Compiler'],
};

async function compile(tools: Tools, toolchain: Toolchain, cwd: string): Promise<void> {
  const env = { ...tools.leanEnv(toolchain), LEAN_PATH: cwd };
  const tool = (name: string, args: string[]): Promise<string> =>
    run({ file: join(toolchain.prefix, 'bin', name), args, cwd, env });
  const elaborated = new Map<string, Promise<string>>();
  const objects = Object.entries(MODULES).map(async ([name, imports]) => {
    const ready = Promise.all(imports.map((other) => elaborated.get(other)));
    elaborated.set(
      name,
      ready.then(() => tool('lean', ['-o', `${name}.olean`, '-c', `${name}.c`, `${name}.lean`])),
    );
    await elaborated.get(name);
    await tool('leanc', ['-O1', '-DNDEBUG', '-c', `${name}.c`]);
    return `${name}.o`;
  });
  await Promise.allSettled(objects);
  // With Lean's shared library, the interpreter finds native code for tactics just as it does in `lean`.
  const shared = ['-leanshared', '-lleanshared', '-Xlinker', '-rpath', '-Xlinker', join(toolchain.prefix, 'lib/lean')];
  await tool('leanc', ['-o', 'audit', ...(await Promise.all(objects)), ...shared]);
}

/** The path of the gate's Lean program, which is compiled into the cache once for each toolchain. */
export async function auditProgram(
  tools: Tools,
  toolchain: Toolchain,
  report: (line: string) => void,
): Promise<string> {
  const names = Object.keys(MODULES).map((name) => `${name}.lean`);
  const texts = await Promise.all(names.map((name) => readFile(new URL(name, SOURCES), 'utf8')));
  const program = join(tools.cache, 'audit', digest([toolchain.version, toolchain.prefix, texts]));
  if (existsSync(program)) return program;
  return withCacheLock(`${program}.lock`, async () => {
    if (existsSync(program)) return program;
    report(`Compiling the proof gate for Lean ${toolchain.version}. This is done once, and takes about 15 s.`);
    const folder = `${program}.build`;
    try {
      await mkdir(folder, { recursive: true });
      await Promise.all(names.map((name, index) => writeFile(join(folder, name), texts[index]!)));
      await compile(tools, toolchain, folder).catch((cause: unknown) => {
        assertFullyWritten(folder);
        const remedy = `Check that its \`leanc\` works, or put ${DEFAULT_TOOLCHAIN} in lean-toolchain.`;
        const message = `Lean ${toolchain.version} cannot compile the proof gate. ${remedy}\n${messageOf(cause)}`;
        throw new UsageError(message, { cause });
      });
      await rename(join(folder, 'audit'), program);
      return program;
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  });
}
