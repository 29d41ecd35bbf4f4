import { copyFile, mkdir, readdir, readFile, rm, symlink } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { parse } from 'smol-toml';
import * as z from 'zod';
import { messageOf, UsageError } from '../core/errors.js';
import { printName } from '../core/leanText/header.js';
import type { Toolchain } from '../core/goal/workpiece.js';
import { digest, remembered } from '../tools/files.js';
import { withLock } from '../tools/lock.js';
import { run } from '../tools/run.js';
import type { Command } from '../tools/tether.js';
import { LAKEFILES, lakefileIn } from './root.js';
import type { Site } from './site.js';

const strings = z.array(z.string());
const settings = {
  srcDir: z.string().default('.'),
  leanOptions: z.record(z.string(), z.union([z.string(), z.number(), z.boolean()])).default({}),
  moreLeanArgs: strings.default([]),
  weakLeanArgs: strings.default([]),
};
const named = { name: z.string(), ...settings };

/** Lake leaves out what has its default value. */
const Lakefile = z.object({
  ...settings,
  buildDir: z.string().default('.lake/build'),
  leanLibDir: z.string().default('lib/lean'),
  packagesDir: z.string().default('.lake/packages'),
  require: z.array(z.object({ name: z.string(), path: z.string().optional() })).default([]),
  lean_lib: z.array(z.object({ ...named, roots: strings.optional(), globs: strings.optional() })).default([]),
  lean_exe: z.array(z.object({ ...named, root: z.string().optional() })).default([]),
});
export type Lakefile = z.infer<typeof Lakefile>;
export const NO_LAKEFILE: Lakefile = Lakefile.parse({});

const STRING = String.raw`"(?:[^"\\]|\\.)*"`;
const KEY_PART = String.raw`${STRING}|[\w-]+`;
const DOTTED_KEY_OR_STRING = new RegExp(String.raw`((?:${KEY_PART})(?:\.(?:${KEY_PART}))+)(?= = )|${STRING}`, 'g');

/** Lake prints options as dotted keys, and `pp.proofs` beside `pp.proofs.withType` is not TOML until each is quoted. */
function parseLakefile(toml: string): Lakefile {
  const quoted = toml.replace(DOTTED_KEY_OR_STRING, (whole, key: string | undefined) => {
    const parts = key?.match(new RegExp(KEY_PART, 'g'))?.map((part) => part.replace(/^"|"$/g, ''));
    return parts ? JSON.stringify(printName(parts)) : whole;
  });
  return Lakefile.parse(parse(quoted));
}

const DEADLINE_MS = 300_000;

/**
 * Has Lake evaluate a lakefile and print the result. That resolves no dependency, but writes a `.lake` beside the
 * lakefile, so it runs on a copy. Links stand in for the project's other files, which a `lakefile.lean` may read.
 */
async function translate(site: Site, toolchain: Toolchain, lakefile: string, mirror: string): Promise<string> {
  const folder = join(lakefile, '..');
  const output = join(mirror, '.translated.toml');
  const isProgram = lakefile.endsWith('.lean');
  await rm(mirror, { recursive: true, force: true });
  await mkdir(mirror, { recursive: true });
  try {
    await copyFile(lakefile, join(mirror, basename(lakefile)));
    for (const name of isProgram && !site.untrusted ? await readdir(folder) : []) {
      if (!name.startsWith('.') && !LAKEFILES.includes(name)) await symlink(join(folder, name), join(mirror, name));
    }
    let command: Command = {
      file: join(toolchain.prefix, 'bin/lake'),
      args: ['translate-config', 'toml', output],
      cwd: mirror,
      env: site.tools.leanEnv(toolchain),
    };
    if (isProgram && site.untrusted) {
      command = (await site.tools.sandbox())(command, { readable: [toolchain.prefix], writable: [mirror] });
    }
    await run(command, AbortSignal.timeout(DEADLINE_MS)).catch((error: unknown) => {
      const said = messageOf(error).replaceAll(mirror, folder);
      throw new UsageError(`Lake cannot load ${lakefile}:\n${said}\nMend it until \`lake build\` starts.`);
    });
    return await readFile(output, 'utf8');
  } finally {
    await rm(mirror, { recursive: true, force: true });
  }
}

/** A package's configuration as Lake understands it, or nothing for a folder without a lakefile. */
export async function loadLakefile(site: Site, toolchain: Toolchain, folder: string): Promise<Lakefile | undefined> {
  const name = lakefileIn(folder);
  if (!name) return undefined;
  const lakefile = join(folder, name);
  const kept = join(site.stateDir, 'lake', digest(folder));
  const toml = await withLock(`${kept}.lock`, async () =>
    remembered(`${kept}.toml`, [toolchain, name, await readFile(lakefile, 'utf8')], () =>
      translate(site, toolchain, lakefile, kept),
    ),
  );
  return parseLakefile(toml);
}
