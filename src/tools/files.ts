import { createHash } from 'node:crypto';
import { statSync } from 'node:fs';
import { mkdir, readFile } from 'node:fs/promises';
import { dirname, sep } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { ignoring } from '../core/errors.js';

const MISSING = ['ENOENT', 'ENOTDIR', 'ELOOP'];
/** A cache may be read-only or full. */
const UNUSABLE = [...MISSING, 'EACCES', 'EPERM', 'EROFS', 'EEXIST', 'ENOSPC', 'EDQUOT'];

/** Gives nothing in place of a failure that only says that the path is not there. */
export async function unlessMissing<T>(work: Promise<T>): Promise<T | undefined> {
  try {
    return await work;
  } catch (error) {
    return ignoring(...MISSING)(error);
  }
}

export function readIfThere(path: string): Promise<string | undefined> {
  return unlessMissing(readFile(path, 'utf8'));
}

export const isFolder = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;

/** Whether a path is the folder or lies below it. Both are absolute and normalised. */
export function isWithin(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

/** Changes when a file is replaced or written. Empty when there is none. */
export function fileStamp(path: string): string {
  try {
    const { size, mtimeMs } = statSync(path);
    return `${size}@${mtimeMs}`;
  } catch (error) {
    return ignoring(...MISSING)(error) ?? '';
  }
}

/** A short name for some JSON. */
export function digest(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 32);
}

/** Text that is costly to get, kept in a file until its key changes. A file that cannot be written only costs time. */
export async function remembered(path: string, key: unknown, compute: () => Promise<string>): Promise<string> {
  const heading = `${digest(key)}\n`;
  const kept = await readIfThere(path).catch(ignoring(...UNUSABLE));
  if (kept?.startsWith(heading)) return kept.slice(heading.length);
  const text = await compute();
  await mkdir(dirname(path), { recursive: true })
    .then(() => writeFileAtomic(path, heading + text))
    .catch(ignoring(...UNUSABLE));
  return text;
}
