import { digest } from '../tools/files.js';
import type { Source } from './configuration.js';
import type { Resolver } from './resolve.js';
import { BrokenImport } from './workspace.js';

/** What a file imports. */
export interface Imports {
  /** The project's modules that it imports directly. */
  own: Module[];
  /** Stands for the content of all that it imports, at any depth. */
  stamp: string;
}

/** A source that another file imports. */
export interface Module extends Source {
  text: string;
  /** Stands for its name and text. */
  textDigest: string;
  imports: Imports;
  /** A hash of its name, a hyphen, and a hash of everything that its compiled form depends on. */
  key: string;
}

/** The modules of the user's build that Lake finds up to date. */
export interface Built {
  /** Changes with the sources and the builds. */
  stamp: string;
  /** Names, with `/` between their components. */
  modules: string[];
  /** The folders that they are imported from. */
  libDirs: string[];
  /** Set when Lake stopped at the first module that was out of date, as older releases do: those that it was given first. */
  onlyFor?: string[];
}

/** The import graph of one version of the sources, worked out as far as it is asked for, each module once. */
export class Graph {
  private readonly modules = new Map<Source, Module>();
  private readonly importable: Set<string>;

  constructor(
    readonly resolver: Resolver,
    readonly dependencies: Built,
    /** Stands for the lakefiles and the dependencies' sources. */
    readonly stamp: string,
  ) {
    this.importable = new Set(dependencies.modules);
  }

  /** Throws for a cycle, or an import that is unknown or out of date. `trail` is the chain of files that leads here. */
  importsOf(path: string, trail = new Set<string>()): Imports {
    if (trail.has(path)) {
      const cycle = [...trail].slice([...trail].indexOf(path));
      throw new BrokenImport(`These files import each other in a cycle: ${[...cycle, path].join(' → ')}`);
    }
    trail.add(path);
    const own: Module[] = [];
    let dependencies = '';
    for (const found of this.resolver.importsOf(path)) {
      if (found.kind === 'own') {
        const { source } = found;
        own.push(this.modules.get(source) ?? this.add(source, this.importsOf(source.path, trail)));
      } else if (found.kind === 'dependency' && this.importable.has(found.name.join('/'))) {
        dependencies = this.stamp;
      } else if (found.kind !== 'toolchain') throw this.resolver.explain(path, found);
    }
    trail.delete(path);
    return { own, stamp: digest([this.resolver.configuration.toolchain, dependencies, own.map(({ key }) => key)]) };
  }

  private add(source: Source, imports: Imports): Module {
    const text = this.resolver.texts.get(source.path)!;
    const textDigest = digest([source.name, text]);
    const key = `${digest(source.name).slice(0, 12)}-${digest([textDigest, source.settings, imports.stamp])}`;
    const module = { ...source, text, textDigest, imports, key };
    this.modules.set(source, module);
    return module;
  }
}

/** The project's modules that a file imports at any depth, each after its own imports. */
export function importedModules(imports: Imports, found = new Set<Module>()): Set<Module> {
  for (const module of imports.own) if (!found.has(module)) importedModules(module.imports, found).add(module);
  return found;
}
