import { readFile, realpath } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { ignoring } from '../core/errors.js';
import { normalise } from '../core/leanText/source.js';
import type { LeanFile } from '../core/goal/workpiece.js';
import { isWithin } from '../tools/files.js';

/** A module's source, from the first folder that has it. */
export async function readSource(folders: string[], name: string[]): Promise<string | undefined> {
  // Between `«»` a component can be anything, and it becomes part of a path.
  if (name.some((part) => /[/\\\0]|^\.*$/.test(part))) return undefined;
  for (const folder of folders) {
    const text = await readFile(`${join(folder, ...name)}.lean`, 'utf8').catch(
      ignoring('ENOENT', 'ENOTDIR', 'EISDIR', 'ENAMETOOLONG', 'EACCES'),
    );
    if (text !== undefined) return normalise(text);
  }
  return undefined;
}

/** One of the project's own modules that a file imports, with its path from the project's root. */
export async function ownSource(file: LeanFile, name: string[]): Promise<{ path: string; text: string } | undefined> {
  if (!file.ownRoots.includes(name[0]!)) return undefined;
  for (const folder of file.sourceDirs?.own ?? ['']) {
    const text = await readSource([join(file.root, folder)], name);
    if (text === undefined) continue;
    const path = `${posix.join(folder, ...name)}.lean`;
    // An agent is given this text, so a link in a stranger's repository must not lead to the user's other files.
    if (isWithin(await realpath(file.root), await realpath(join(file.root, path)))) return { path, text };
  }
  return undefined;
}
