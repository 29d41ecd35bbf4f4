import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { parse } from 'smol-toml';
import * as z from 'zod';
import { digest, readIfThere, remembered } from '../tools/files.js';
import { withLock } from '../tools/lock.js';
import { mirrorSources, visibleEntries } from './mirror.js';
import { readOutput, runLake } from './runLake.js';
import { lakefileIn } from './root.js';
import type { WorkspaceOptions } from './workspace.js';

const Requires = z.array(z.object({ name: z.string(), path: z.string().optional() })).default([]);

/** Has Lake evaluate one lakefile and print it as TOML, which is the one thing it can do with no dependency at hand. */
async function translate(options: WorkspaceOptions, folder: string, lakefile: string, mirror: string): Promise<string> {
  const toolchain = await options.tools.toolchain(options.root);
  await rm(mirror, { recursive: true, force: true });
  try {
    mirrorSources(mirror, folder, lakefile, options.untrusted ? [] : visibleEntries(folder));
    const withRealPaths = (text: string): string => text.replaceAll(mirror, folder);
    await runLake(options, toolchain, mirror, ['translate-config', 'toml', '.translated.toml'], { withRealPaths });
    return readOutput(join(mirror, '.translated.toml'));
  } finally {
    await rm(mirror, { recursive: true, force: true });
  }
}

/** The packages that the lakefile in a folder requires. */
export async function readRequires(options: WorkspaceOptions, folder: string): Promise<z.infer<typeof Requires>> {
  const lakefile = lakefileIn(folder);
  const text = lakefile && (await readIfThere(join(folder, lakefile)));
  if (!lakefile || !text?.includes('require')) return [];
  const stem = join(options.stateDir, 'lake', digest(folder));
  const toml = await withLock(`${stem}.lock`, () =>
    remembered(`${stem}.toml`, [lakefile, text], () => translate(options, folder, lakefile, stem)),
  );
  // The rest is not always valid TOML: Lake prints `pp.proofs` beside `pp.proofs.withType` as dotted keys.
  const tables = toml.split(/^(?=\[)/m).filter((table) => table.startsWith('[[require]]'));
  return Requires.parse(parse(tables.join('')).require);
}
