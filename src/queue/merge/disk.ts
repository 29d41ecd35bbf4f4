import { lstatSync, readFileSync } from 'node:fs';
import { messageOf, UsageError } from '../../core/errors.js';
import { checkSize, decode } from '../../core/leanText/source.js';
import { folderFiles, isFile, type Files } from '../../records/folder.js';
import { RESULT_FOLDERS } from '../paths.js';
import { QUEUE_FOLDERS, STATE, type Readable, type State } from '../state.js';

/** Starts the text that stands in for a file which cannot be read, and is followed by the reason. */
export const UNREADABLE = '-- unreadable: ';

function below(files: Files, folder: string, found: string[]): void {
  files.entries(folder)?.forEach((kind, name) => {
    if (name.startsWith('.')) return;
    if (kind === 'folder') below(files, `${folder}/${name}`, found);
    else if (kind === 'file' && /\.(?:aisp|lean|json)$/.test(name)) found.push(`${folder}/${name}`);
  });
}

/** Whether a change at this path could alter what `scan` finds. A name with no extension may be a link to a folder. */
export function bearsOnScan(path: string): boolean {
  const [top = ''] = path.split('/');
  if (!QUEUE_FOLDERS.has(top)) return /\.lean$|\/(?:lakefile\.toml)?$/.test(path) && path !== 'lakefile.lean';
  if (top === 'packages' && !/^packages\/[^/]+\/(?:library\/index\/|$)/.test(path)) return false;
  return /\.(?:aisp|lean|json)$|(?:^|\/)[^.]*$/.test(path);
}

/** Refuses a path that a symbolic link is part of, since it could lead outside the queue. */
export function refuseLinks(files: Files, path: string): void {
  const parts = path.split('/');
  const at = parts.findIndex((name, index) => files.entries(parts.slice(0, index).join('/'))?.get(name) === 'other');
  if (at < 0) return;
  const link = parts.slice(0, at + 1).join('/');
  throw new UsageError(`${link} is a symbolic link, which a queue does not follow. Put the real thing in its place.`);
}

function outsideQueue(files: Files, sources: string[]): string[] {
  return sources.filter((path) => !QUEUE_FOLDERS.has(path.split('/')[0]!) && isFile(files, path)).sort();
}

/** Lists the working tree's records and Lean sources, and reads none. */
export function scan(root: string, sources: string[]): State & { paths: string[] } {
  const files = folderFiles(root);
  for (const folder of RESULT_FOLDERS) refuseLinks(files, folder);
  const archives = [...(files.entries('packages')?.keys() ?? [])].map((name) => `packages/${name}/library/index`);
  const otherSources = outsideQueue(files, sources);
  const paths: string[] = [];
  for (const folder of [...RESULT_FOLDERS, ...archives]) below(files, folder, paths);
  for (const path of otherSources) paths.push(path);
  return { paths, otherSources };
}

/** Nothing when the file has gone since it was listed. */
export function readText(root: string, path: string): string | undefined {
  try {
    checkSize(lstatSync(`${root}/${path}`).size, path);
    return decode(readFileSync(`${root}/${path}`), path);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (error instanceof UsageError || code === 'EACCES') return UNREADABLE + messageOf(error);
    if (code === 'ENOENT') return undefined;
    throw error;
  }
}

/** The working tree, read as the repository would be after a merge. */
export function workingTree(root: string, sources: string[]): Readable {
  const files = folderFiles(root);
  const state = JSON.stringify({ otherSources: outsideQueue(files, sources) } satisfies State);
  return { read: async (path) => (path === STATE ? state : isFile(files, path) ? readText(root, path) : undefined) };
}
