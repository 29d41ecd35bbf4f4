import { randomUUID } from 'node:crypto';
import { existsSync, linkSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { digest } from '../tools/files.js';
import { namesIn, type Foreign } from './foreign.js';
import type { Imports, Module } from './graph.js';
import { overlay } from './overlay.js';
import { byLastUse, discard, PARTS, touch, type ModuleStore } from './store.js';

/** So many shelves are kept however long they lie unused. */
const KEPT = 4;

function linkUnlessThere(from: string, to: string): void {
  try {
    linkSync(from, to);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
  }
}

/**
 * Folders for `LEAN_PATH`, of hard links into the store. A name on a shelf never changes its module, so a running Lean
 * never sees another version. A file gets the oldest shelf that has no other version of anything it imports: equal
 * imports get the same shelf, and a whole project takes one link for each module, not one for each importer.
 */
export class Shelves {
  /** By shelf, whether each key is on it with all that it imports (true) or never can be (false). */
  private readonly known = new Map<string, Map<string, boolean>>();

  constructor(
    private readonly folder: string,
    private readonly store: ModuleStore,
  ) {}

  /** The folder to import from. Every module must be in the store. */
  place(imports: Imports, foreign: Foreign): string {
    mkdirSync(this.folder, { recursive: true });
    if (imports.sharesRoot) return this.placeAlone(imports, foreign);
    // Once a dependency has a root that was the project's own, what is left of it on a shelf would hide theirs.
    const family = `common-${foreign.rootsStamp}-`;
    const names = readdirSync(this.folder).filter((name) => name.startsWith(family) && !name.endsWith('.old'));
    // Names come from the clock, so that a removed shelf's name is not used again.
    for (let fresh = Date.now(); ; fresh++) {
      const shelf = join(this.folder, names.sort().shift() ?? `${family}${fresh}`);
      const known = this.known.get(shelf) ?? new Map<string, boolean>();
      this.known.set(shelf, known);
      if (this.shelve(shelf, imports, known) && touch(shelf)) return shelf;
    }
  }

  prune(before: number): void {
    for (const { path, used } of byLastUse(this.folder).slice(KEPT)) if (used < before) discard(path);
    this.known.clear();
  }

  private shelve(shelf: string, imports: Imports, known: Map<string, boolean>): boolean {
    for (const module of imports.own) {
      if (!known.has(module.key))
        known.set(module.key, this.shelve(shelf, module.imports, known) && this.link(shelf, module));
      if (!known.get(module.key)) return false;
    }
    return true;
  }

  /** Linking the key claims the name. Whoever finds their own key there completes the entry, even after a crash. */
  private link(shelf: string, { name, key }: Module): boolean {
    const [from, to] = [this.store.stem(key), join(shelf, ...name)];
    mkdirSync(dirname(to), { recursive: true });
    linkUnlessThere(`${from}.key`, `${to}.key`);
    if (readFileSync(`${to}.key`, 'utf8') !== key) return false;
    for (const part of PARTS) if (existsSync(from + part)) linkUnlessThere(from + part, to + part);
    return true;
  }

  /** Modules that stand among foreign ones would be seen by files that do not import them, so they share no shelf. */
  private placeAlone(imports: Imports, foreign: Foreign): string {
    const shelf = join(this.folder, `alone-${digest([imports.stamp, foreign.rootsStamp])}`);
    if (touch(shelf)) return shelf;
    const draft = join(this.folder, `draft-${randomUUID()}`);
    this.shelve(draft, imports, new Map());
    for (const root of namesIn(draft)) overlay(draft, foreign.holders(root), root);
    try {
      renameSync(draft, shelf);
    } catch (error) {
      rmSync(draft, { recursive: true });
      if (!existsSync(shelf)) throw error;
    }
    return shelf;
  }
}
