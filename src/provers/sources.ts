import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ignoring } from '../core/errors.js';
import { parseName } from '../core/leanText/header.js';
import { normalise } from '../core/leanText/source.js';
import type { LeanFile } from '../core/goal/workpiece.js';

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
  const base = file.path.split('/').slice(0, -parseName(file.module).length);
  const text = await readSource([join(file.root, ...base)], name);
  return text === undefined ? undefined : { path: `${[...base, ...name].join('/')}.lean`, text };
}
