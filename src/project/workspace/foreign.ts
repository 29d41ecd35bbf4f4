import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fileStamp } from '../../tools/files.js';
import type { Configuration } from './configuration.js';

/** A compiled module of a dependency or of the toolchain. */
export interface ForeignModule {
  kind: 'foreign';
  name: string[];
  /** The path of its files, without their extensions. */
  stem: string;
  /** Changes with its build. Empty for the toolchain's modules, which the toolchain's own name stands for. */
  stamp: string;
}

/** The modules that are compiled already, as they were when each was first asked for. */
export class Foreign {
  readonly builtin: string;
  /** In Lean's order of search. */
  readonly libraries: string[];
  private readonly modules = new Map<string, ForeignModule | undefined>();
  private readonly roots = new Map<string, string[]>();

  constructor({ dependencies, toolchain }: Configuration) {
    this.builtin = join(toolchain.prefix, 'lib/lean');
    this.libraries = [...dependencies.map(({ library }) => library), this.builtin];
  }

  /** The libraries that have modules whose names start with this component. */
  holders(root: string): string[] {
    let holders = this.roots.get(root);
    if (!holders) this.roots.set(root, (holders = this.holdersNow(root)));
    return holders;
  }

  find(name: string[]): ForeignModule | undefined {
    const id = name.join('/');
    if (!this.modules.has(id)) this.modules.set(id, this.look(name));
    return this.modules.get(id);
  }

  /** Whether the dependencies that were found are still built as they were. */
  isCurrent(): boolean {
    return [...this.modules.values()].every((found) => !found?.stamp || found.stamp === stampOf(found.stem));
  }

  private holdersNow(root: string): string[] {
    return this.libraries.filter((library) => ['', '.olean'].some((end) => existsSync(join(library, root + end))));
  }

  private look(name: string[]): ForeignModule | undefined {
    const library = this.holders(name[0]!).find((one) => existsSync(`${join(one, ...name)}.olean`));
    if (!library) return undefined;
    const stem = join(library, ...name);
    return { kind: 'foreign', name, stem, stamp: library === this.builtin ? '' : stampOf(stem) };
  }
}

/** Lake rewrites a module's trace when anything below the module changes, even if its `.olean` stays the same. */
function stampOf(stem: string): string {
  return [stem, fileStamp(`${stem}.olean`), fileStamp(`${stem}.trace`)].join(' ');
}
