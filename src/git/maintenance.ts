import { existsSync, readFileSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { ignoring } from '../core/errors.js';
import { runGit } from './run.js';

export const BRANCH = 'refs/heads/main';
const STALE_TEMPORARY_MS = 3_600_000;
const MAX_PACKS = 40;

/** Written here and not by `git init`, so that they are the same with every git and any other text can be refused. */
const FIXED_FILES = {
  HEAD: `ref: ${BRANCH}\n`,
  config: '[core]\n\trepositoryformatversion = 0\n\tbare = true\n\tuseReplaceRefs = false\n',
  // Files on disk are compared byte for byte, whatever their `.gitattributes` say.
  'info/attributes': '* -text -ident -filter -working-tree-encoding\n',
};

/** Objects and refs. Git takes orders from most other files, such as hooks, `commondir` and `objects/info/alternates`. */
const DATA =
  /^(?:HEAD|config|info(?:\/attributes)?|packed-refs|[\w-]+\.lock|fast_import_crash_\d+|refs(?:\/.*)?|objects(?:\/(?!info\/).*)?)$/is;

export const belongsInRepo = (path: string): boolean => DATA.test(path);

export function hasFixedFiles(folder: string): boolean {
  return Object.entries(FIXED_FILES).every(
    ([name, text]) => existsSync(join(folder, name)) && readFileSync(join(folder, name), 'utf8') === text,
  );
}

/** Makes a folder a bare repository, and keeps any objects and refs in it. */
export async function initialise(folder: string): Promise<void> {
  for (const part of ['objects/pack', 'refs/heads', 'info']) await mkdir(join(folder, part), { recursive: true });
  for (const [name, text] of Object.entries(FIXED_FILES)) await writeFile(join(folder, name), text, { flush: true });
}

/** The repository appears whole or not at all, whoever else is creating it. */
export async function create(folder: string): Promise<void> {
  if (existsSync(folder)) return;
  await mkdir(dirname(folder), { recursive: true });
  const temporary = await mkdtemp(`${folder}-`);
  try {
    await initialise(temporary);
    await rename(temporary, folder);
  } catch (error) {
    await rm(temporary, { recursive: true, force: true });
    if (!existsSync(folder)) throw error;
  }
}

/** What a killed git leaves behind. */
async function removeLeftovers(folder: string, pattern: RegExp): Promise<void> {
  for (const name of (await readdir(folder)).filter((one) => pattern.test(one))) {
    const time = (await stat(join(folder, name)).catch(ignoring('ENOENT')))?.mtimeMs ?? Date.now();
    if (Date.now() - time > STALE_TEMPORARY_MS) await rm(join(folder, name), { force: true });
  }
}

/**
 * Each commit is one pack. Once there are many, the small ones are merged, which keeps sizes in geometric progression
 * and so costs little however long the history is. Says whether it did so.
 */
export async function compact(gitDir: string): Promise<boolean> {
  const folder = join(gitDir, 'objects/pack');
  const names = await readdir(folder);
  if (names.filter((name) => name.endsWith('.pack')).length <= MAX_PACKS) return false;
  await removeLeftovers(folder, /^\.?tmp|\.keep$/);
  await removeLeftovers(gitDir, /^fast_import_crash_/);
  await runGit(['repack', '--geometric=2', '-d', '-q'], { gitDir });
  return true;
}
