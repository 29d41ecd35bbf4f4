import { existsSync, readdirSync, renameSync, rmSync, statSync, utimesSync } from 'node:fs';
import { mkdir, readdir, rename, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { hasCode } from '../core/errors.js';
import { withLock } from '../tools/lock.js';
import { BrokenImport } from './workspace.js';

/** The files of a compiled module. Any source gives an `.olean`, and one that starts with `module` gives the rest too. */
export const PARTS = ['.ir.sig', '.ir', '.olean.private', '.olean.server', '.olean'];

/** One as the user has it, and one with the proofs in it. */
const VERSIONS_KEPT = 2;

/** Marks a folder as in use, and says whether it exists. */
export function touch(folder: string): boolean {
  if (!existsSync(folder)) return false;
  utimesSync(folder, new Date(), new Date());
  return true;
}

/** The entries of a folder with the time of their last use, latest first. */
export function byLastUse(folder: string): { path: string; used: number }[] {
  return (existsSync(folder) ? readdirSync(folder) : [])
    .map((name) => join(folder, name))
    .map((path) => ({ path, used: statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0 }))
    .sort((a, b) => b.used - a.used);
}

/** Compiled modules by key. An entry appears whole or not at all, and never changes. */
export class ModuleStore {
  constructor(private readonly folder: string) {}

  /** The path of an entry's files, without their extensions. */
  stem(key: string): string {
    return join(this.folder, 'modules', key, 'module');
  }

  has(key: string): boolean {
    return touch(join(this.folder, 'modules', key));
  }

  /** Has `make` write the entry's parts at the stem that it is given, unless another process does so first. */
  add(key: string, make: (stem: string) => Promise<void>): Promise<void> {
    const entry = join(this.folder, 'modules', key);
    const draft = `${entry}.draft`;
    // Keys share locks, so that lock files do not pile up.
    return withLock(join(this.folder, 'locks', key.slice(0, 2)), async () => {
      if (this.has(key)) return;
      await rm(draft, { recursive: true, force: true });
      await mkdir(draft, { recursive: true });
      try {
        await make(join(draft, 'module'));
        // Sandboxed code may have left anything here, such as a link to a file that it cannot read itself.
        for (const file of await readdir(draft, { withFileTypes: true })) {
          const isPart = file.isFile() && PARTS.some((part) => file.name === `module${part}`);
          if (!isPart) await rm(join(draft, file.name), { recursive: true });
        }
        if (!existsSync(join(draft, 'module.olean')))
          throw new BrokenImport('An import ended Lean before it was compiled.');
        await rename(draft, entry);
      } finally {
        await rm(draft, { recursive: true, force: true });
      }
    });
  }

  /** Removes the entries that were last used before a time, apart from the latest versions of each module. */
  prune(before: number): void {
    const versions = new Map<string, number>();
    for (const { path, used } of byLastUse(join(this.folder, 'modules'))) {
      // A draft, or what is left of a removal, has a suffix and is no version.
      const module = /^(\w+)-\w+$/.exec(basename(path))?.[1];
      const rank = module ? (versions.get(module) ?? 0) + 1 : Infinity;
      if (module) versions.set(module, rank);
      if (used < before && rank > VERSIONS_KEPT) discard(path);
    }
  }
}

/** Renames a folder before emptying it, so that half of one is never taken for a whole one. */
export function discard(folder: string): void {
  const doomed = folder.endsWith('.old') ? folder : `${folder}.old`;
  try {
    if (doomed !== folder) renameSync(folder, doomed);
  } catch (error) {
    // Another process is removing it.
    if (!hasCode(error, 'ENOENT', 'ENOTEMPTY', 'EEXIST')) throw error;
  }
  rmSync(doomed, { recursive: true, force: true });
}
