import { existsSync, readdirSync, renameSync, rmSync, statSync, utimesSync } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { hasCode } from '../core/errors.js';
import { withLock } from '../tools/lock.js';

/** Folders by key. Each appears whole or not at all, and never changes, so a running Lean never sees another version. */
export class FolderStore {
  constructor(private readonly folder: string) {}

  pathOf(key: string): string {
    return join(this.folder, key);
  }

  /** Also marks the folder as in use. */
  has(key: string): boolean {
    if (!existsSync(this.pathOf(key))) return false;
    utimesSync(this.pathOf(key), new Date(), new Date());
    return true;
  }

  /** Has `fill` write the files of a new folder, unless it is there or another process makes it first. */
  async add(key: string, fill: (folder: string) => Promise<void> | void): Promise<void> {
    if (this.has(key)) return;
    const draft = this.pathOf(`${key}.draft`);
    // Keys share locks, so that lock files do not pile up.
    await withLock(join(`${this.folder}.locks`, key.slice(0, 2)), async () => {
      if (this.has(key)) return;
      await rm(draft, { recursive: true, force: true });
      await mkdir(draft, { recursive: true });
      try {
        await fill(draft);
        await rename(draft, this.pathOf(key));
      } finally {
        await rm(draft, { recursive: true, force: true });
      }
    });
  }

  /** Removes the folders last used before a time. Of the keys `NAME-VERSION` with one name, the latest `kept` stay. */
  prune(before: number, kept = 0): void {
    const versions = new Map<string, number>();
    const latestFirst = (existsSync(this.folder) ? readdirSync(this.folder) : [])
      .map((key) => ({ key, used: statSync(this.pathOf(key), { throwIfNoEntry: false })?.mtimeMs ?? 0 }))
      .sort((a, b) => b.used - a.used);
    for (const { key, used } of latestFirst) {
      // A draft, or what is left of a removal, has a suffix and is no version.
      const name = /^(\w+)-\w+$/.exec(key)?.[1];
      const rank = name ? (versions.get(name) ?? 0) + 1 : Infinity;
      if (name) versions.set(name, rank);
      if (used < before && rank > kept) discard(this.pathOf(key));
    }
  }
}

/** Renames a folder before emptying it, so that half of one is never taken for a whole one. */
function discard(folder: string): void {
  const doomed = folder.endsWith('.old') ? folder : `${folder}.old`;
  try {
    if (doomed !== folder) renameSync(folder, doomed);
  } catch (error) {
    // Another process is removing it.
    if (!hasCode(error, 'ENOENT', 'ENOTEMPTY', 'EEXIST')) throw error;
  }
  rmSync(doomed, { recursive: true, force: true });
}
