import { printName } from '../core/leanText/header.js';
import type { Toolchain } from '../core/goal/workpiece.js';
import { digest } from '../tools/files.js';
import { BrokenImport } from './workspace.js';
import type { ForeignModule } from './foreign.js';
import type { Resolver, Source } from './resolve.js';

/** What a file imports directly. */
export interface Imports {
  own: Module[];
  foreign: ForeignModule[];
  /** Stands for the content of all that it imports, at any depth. */
  stamp: string;
  /** Whether some own module among those has the same first component as a foreign one. */
  sharesRoot: boolean;
}

/** A source that another file imports. */
export interface Module extends Source {
  text: string;
  imports: Imports;
  /** Stands for everything that its compiled form depends on. */
  key: string;
}

export class UnknownImport extends Error {
  constructor(
    readonly importer: string,
    readonly module: string[],
  ) {
    super(`${importer} imports ${printName(module)}`);
  }
}

/** The import graph of one version of the sources, worked out as far as it is asked for, each module once. */
export class Graph {
  private readonly modules = new Map<Source, Module>();

  constructor(
    readonly resolver: Resolver,
    private readonly toolchain: Toolchain,
  ) {}

  /** Throws `UnknownImport`, or `BrokenImport` for a cycle. `trail` is the chain of files that leads here. */
  importsOf(path: string, trail = new Set<string>()): Imports {
    if (trail.has(path)) {
      const cycle = [...trail].slice([...trail].indexOf(path));
      throw new BrokenImport(`These files import each other in a cycle: ${[...cycle, path].join(' → ')}`);
    }
    trail.add(path);
    const own: Module[] = [];
    const foreign: ForeignModule[] = [];
    for (const found of this.resolver.importsOf(path)) {
      if (found.kind === 'unknown') throw new UnknownImport(path, found.name);
      if (found.kind === 'foreign') foreign.push(found);
      else own.push(this.modules.get(found) ?? this.add(found, this.importsOf(found.path, trail)));
    }
    trail.delete(path);
    const stamps = [...own.map(({ key }) => key), ...foreign.map(({ stamp }) => stamp).filter(Boolean)];
    return {
      own,
      foreign,
      stamp: digest([this.toolchain, stamps]),
      sharesRoot: own.some(({ name, imports }) => imports.sharesRoot || this.resolver.foreign.holders(name[0]!).length),
    };
  }

  private add(source: Source, imports: Imports): Module {
    const text = this.resolver.texts.get(source.path)!;
    const module = { ...source, text, imports, key: digest([source.name, text, source.target.setting, imports.stamp]) };
    this.modules.set(source, module);
    return module;
  }
}
