import { readdirSync, readFileSync, type Dirent } from 'node:fs';
import { posix } from 'node:path';
import { ignoring } from '../core/errors.js';

type Kind = 'file' | 'folder' | 'other';

const UNREADABLE = ['EACCES', 'ENOENT', 'ERR_FS_FILE_TOO_LARGE', 'ERR_STRING_TOO_LONG'];

/** The files of a queue, by path from its root. */
export interface Files {
  /** The names in a folder, or nothing when there is no such folder. A symbolic link is `other`. */
  entries(folder: string): ReadonlyMap<string, Kind> | undefined;
  /** For a path that `entries` calls a file. Nothing when it is not UTF-8, or cannot be read. */
  read(path: string): string | undefined;
}

function split(path: string): [folder: string, name: string] {
  const slash = path.lastIndexOf('/');
  return [path.slice(0, Math.max(0, slash)), path.slice(slash + 1)];
}

export function isFile(files: Files, path: string): boolean {
  const [folder, name] = split(/(?:^|\/)\.?\//.test(path) ? posix.normalize(path) : path);
  return files.entries(folder)?.get(name) === 'file';
}

const kindOf = (entry: Dirent): Kind => (entry.isFile() ? 'file' : entry.isDirectory() ? 'folder' : 'other');

/**
 * A working tree, with some texts laid over it. A folder is reached only through its parent's listing, so no path leads
 * outside the root, whether by `..` or by a symbolic link. Each folder is listed once.
 */
export function folderFiles(root: string, overlay: ReadonlyMap<string, string> = new Map()): Files {
  const listings = new Map<string, Map<string, Kind> | undefined>();
  const decoder = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

  function entries(folder: string): Map<string, Kind> | undefined {
    if (!listings.has(folder)) {
      const [parent, name] = split(folder);
      const real = folder === '' || entries(parent)?.get(name) === 'folder';
      const found = real ? readdirSync(`${root}/${folder}`, { withFileTypes: true }) : undefined;
      listings.set(folder, found && new Map(found.map((entry) => [entry.name, kindOf(entry)])));
    }
    return listings.get(folder);
  }

  function add(path: string, kind: Kind): void {
    const [folder, name] = split(path);
    if (!entries(folder)) {
      add(folder, 'folder');
      listings.set(folder, new Map());
    }
    entries(folder)!.set(name, kind);
  }

  for (const path of overlay.keys()) add(path, 'file');
  return {
    entries,
    read(path) {
      try {
        return overlay.get(path) ?? decoder.decode(readFileSync(`${root}/${path}`));
      } catch (error) {
        return ignoring('ERR_ENCODING_INVALID_ENCODED_DATA', ...UNREADABLE)(error);
      }
    },
  };
}
