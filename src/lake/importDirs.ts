import { randomUUID } from 'node:crypto';
import { existsSync, linkSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { digest } from '../tools/files.js';
import type { Module } from './graph.js';
import { namesIn, overlay } from './overlay.js';
import { byLastUse, discard, PARTS, touch, type ModuleStore } from './store.js';

/**
 * Folders for the head of `LEAN_PATH`, each with hard links to the modules in the store that one file imports. A folder
 * never changes, so a running Lean never sees another version, and equal imports get the same folder.
 */
export class ImportDirs {
  constructor(
    private readonly folder: string,
    private readonly store: ModuleStore,
  ) {}

  /** `others` are the folders that Lean would search after this one, and `stamp` stands for what they hold. */
  folderFor(modules: Module[], others: string[], stamp: string): string {
    const folder = join(this.folder, digest([modules.map(({ key }) => key), others, stamp]));
    if (touch(folder)) return folder;
    const draft = join(this.folder, `draft-${randomUUID()}`);
    mkdirSync(draft, { recursive: true });
    for (const { name, key } of modules) {
      const [from, to] = [this.store.stem(key), join(draft, ...name)];
      mkdirSync(dirname(to), { recursive: true });
      for (const part of PARTS) if (existsSync(from + part)) linkSync(from + part, to + part);
    }
    for (const root of namesIn(draft)) overlay(draft, others, root);
    try {
      renameSync(draft, folder);
    } catch (error) {
      rmSync(draft, { recursive: true });
      if (!existsSync(folder)) throw error;
    }
    return folder;
  }

  prune(before: number): void {
    for (const { path, used } of byLastUse(this.folder)) if (used < before) discard(path);
  }
}
