import { existsSync } from 'node:fs';
import { realpath, stat } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { UsageError } from '../core/errors.js';
import { unlessMissing } from '../tools/files.js';

/** In the order that Lake prefers them. */
export const LAKEFILES = ['lakefile.lean', 'lakefile.toml'];

export function lakefileIn(folder: string): string | undefined {
  return LAKEFILES.find((name) => existsSync(join(folder, name)));
}

/** The real path of the Lake project around a path; without one, of the folder itself or the file's folder. */
export async function findRoot(path: string): Promise<string> {
  const found = await unlessMissing(stat(path));
  if (!found) throw new UsageError(`${path} does not exist. Give a Lean file, a folder of them or a Lake project.`);
  if (!found.isDirectory() && !(found.isFile() && path.endsWith('.lean'))) {
    throw new UsageError(`${path} is not a Lean file. Give a .lean file, a folder of them or a Lake project.`);
  }
  const start = await realpath(found.isDirectory() ? path : dirname(resolve(path)));
  for (let folder = start; ; folder = dirname(folder)) {
    if (lakefileIn(folder)) return folder;
    if (folder === dirname(folder)) return start;
  }
}
