import { randomUUID } from 'node:crypto';
import {
  existsSync,
  linkSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { digest, isFolder } from '../tools/files.js';
import type { Module } from './graph.js';
import { byLastUse, discard, PARTS, touch, type ModuleStore } from './store.js';

/** The first components of the modules in a folder, or below a name in one. */
export function namesIn(folder: string): string[] {
  const names = (existsSync(folder) ? readdirSync(folder) : []).filter(
    (name) => name.endsWith('.olean') || (name !== '.real' && isFolder(join(folder, name))),
  );
  return [...new Set(names.map((name) => name.replace(/\.olean$/, '')))];
}

/**
 * Lean looks for a module only in the first folder that has its first component. So a folder with the project's
 * `Std/Extra` must show the rest of `Std` as well. This links in what the `sources` have under `name` and `folder` lacks.
 */
function overlay(folder: string, sources: string[], name: string): void {
  const entries = (part: string): string[] =>
    sources.map((source) => join(source, part)).filter((path) => existsSync(path));
  // A module of the project hides all the files of another by that name, even the kinds that it lacks.
  const provider = sources.find((source) => existsSync(join(source, `${name}.olean`)));
  if (provider && !existsSync(join(folder, `${name}.olean`))) {
    for (const file of PARTS.map((part) => name + part).filter((one) => existsSync(join(provider, one)))) {
      symlinkSync(realpathSync(join(provider, file)), join(folder, file));
    }
  }
  const inner = entries(name).filter((path) => statSync(path).isDirectory());
  const here = join(folder, name);
  if (inner.length === 0) return;
  if (inner.length === 1 && !lstatSync(here, { throwIfNoEntry: false }))
    return symlinkSync(realpathSync(inner[0]!), here);
  mkdirSync(here, { recursive: true });
  for (const child of new Set(inner.flatMap(namesIn))) overlay(here, inner, child);
}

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
