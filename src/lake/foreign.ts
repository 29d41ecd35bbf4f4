import { closeSync, existsSync, openSync, readdirSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { digest, fileStamp } from '../tools/files.js';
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

/** The first components of the modules in a folder, or below a name in one. */
export function namesIn(folder: string): string[] {
  const entries = existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
  const names = entries.filter((entry) => !entry.isFile() || entry.name.endsWith('.olean')).map(({ name }) => name);
  return [...new Set(names.map((name) => name.replace(/\.olean$/, '')))];
}

const releaseOf = (version: string): string | undefined => /^\d+\.\d+\.\d+/.exec(version)?.[0];

/** The release that wrote an `.olean`, which is the only one that can load it. Old headers do not say. */
function writerOf(olean: string): string | undefined {
  const bytes = Buffer.alloc(33);
  const file = openSync(olean, 'r');
  try {
    readSync(file, bytes, { position: 7 });
  } finally {
    closeSync(file);
  }
  return releaseOf(bytes.toString());
}

/** The modules that are compiled already, as they were when each was first asked for. */
export class Foreign {
  /** Stands for the set of first components that they have. */
  readonly rootsStamp: string;
  private readonly builtin: string;
  private readonly release: string | undefined;
  private readonly modules = new Map<string, ForeignModule | undefined>();
  private readonly roots = new Map<string, string[]>();

  constructor({ dependencies, toolchain }: Configuration) {
    this.release = releaseOf(toolchain.version);
    this.builtin = join(toolchain.prefix, 'lib/lean');
    for (const library of [...dependencies.map((dependency) => dependency.library), this.builtin]) {
      for (const root of namesIn(library)) this.roots.set(root, [...this.holders(root), library]);
    }
    this.rootsStamp = digest([...this.roots.keys()].sort());
  }

  /** The libraries that have modules whose names start with this component, in Lean's order of search. */
  holders(root: string): string[] {
    return this.roots.get(root) ?? [];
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

  private isLoadable(olean: string): boolean {
    return (writerOf(olean) ?? this.release) === this.release;
  }

  private look(name: string[]): ForeignModule | undefined {
    const library = this.holders(name[0]!).find((one) => existsSync(`${join(one, ...name)}.olean`));
    if (!library) return undefined;
    const stem = join(library, ...name);
    if (library !== this.builtin && !this.isLoadable(`${stem}.olean`)) return undefined;
    return { kind: 'foreign', name, stem, stamp: library === this.builtin ? '' : stampOf(stem) };
  }
}

/** Lake rewrites a module's trace when anything below the module changes, even if its `.olean` stays the same. */
function stampOf(stem: string): string {
  return [stem, fileStamp(`${stem}.olean`), fileStamp(`${stem}.trace`)].join(' ');
}
