import { existsSync, realpathSync } from 'node:fs';
import { join, relative } from 'node:path';
import { parseHeader } from '../core/leanText/header.js';
import type { Configuration } from './configuration.js';
import { Foreign, type ForeignModule } from './foreign.js';
import { nameIn, sourcePath, type Target } from './targets.js';

/** One of the project's files, under a module name. */
export interface Source {
  kind: 'own';
  name: string[];
  path: string;
  target: Target;
}

export type Resolved = Source | ForeignModule | { kind: 'unknown'; name: string[] };

/** Says which module each name stands for, in one version of the sources. */
export class Resolver {
  readonly foreign: Foreign;
  private readonly names = new Map<string, Resolved>();
  private roots: string[] | undefined;

  constructor(
    private readonly root: string,
    private readonly configuration: Configuration,
    readonly texts: ReadonlyMap<string, string>,
  ) {
    this.foreign = new Foreign(configuration);
  }

  sourceAt(path: string): Source {
    const { targets, loose } = this.configuration;
    const target = targets.find((one) => nameIn(one, path)) ?? loose;
    return { kind: 'own', name: nameIn(target, path)!, path, target };
  }

  importsOf(path: string): Resolved[] {
    const { prelude, imports } = parseHeader(this.texts.get(path) ?? '');
    const names = [...(prelude ? [] : [['Init']]), ...imports.map(({ name }) => name)];
    return [...new Set(names.map((name) => this.resolve(name)))];
  }

  ownRoots(): string[] {
    if (!this.roots) {
      const names = [...this.texts.keys()].map((path) => this.sourceAt(path).name);
      const own = names.filter((name) => this.resolve(name).kind !== 'foreign');
      this.roots = [...new Set(own.map((name) => name[0]!))].sort();
    }
    return this.roots;
  }

  private resolve(name: string[]): Resolved {
    const id = JSON.stringify(name);
    let resolved = this.names.get(id);
    if (!resolved) this.names.set(id, (resolved = this.look(name)));
    return resolved;
  }

  /** A target's module hides a foreign one, as under Lake. A loose `Std.lean` does not, as under plain `lean`. */
  private look(name: string[]): Resolved {
    const unknown = { kind: 'unknown', name } as const;
    // Between `«»` a component can be anything, and it becomes part of a path.
    if (name.some((part) => /^\.*$|[/\0]/.test(part))) return unknown;
    const { targets, loose } = this.configuration;
    for (const target of targets) {
      const source = target.holds(name) && this.sourceIn(target, name);
      if (source) return source;
    }
    return this.foreign.find(name) ?? this.sourceIn(loose, name) ?? unknown;
  }

  private sourceIn(target: Target, name: string[]): Source | undefined {
    let path = sourcePath(target, name);
    // A file that a link also leads to is listed under its real path only.
    if (!this.texts.has(path) && existsSync(join(this.root, path))) {
      path = relative(realpathSync(this.root), realpathSync(join(this.root, path)));
    }
    return this.texts.has(path) ? { kind: 'own', name, path, target } : undefined;
  }
}
