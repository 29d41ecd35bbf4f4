import { join } from 'node:path';
import pLimit, { type LimitFunction } from 'p-limit';
import { printName } from '../core/leanText/header.js';
import type { LeanFile } from '../core/goal/workpiece.js';
import { Once } from '../tools/once.js';
import { compile } from './compile.js';
import { toolchainLibDir, type Source } from './configuration.js';
import { importedModules, type Graph, type Imports, type Module } from './graph.js';
import { ImportDirs } from './importDirs.js';
import { nativeLibraries } from './native.js';
import { ModuleStore } from './store.js';
import type { Built } from './userBuild.js';
import { BrokenImport, type WorkspaceOptions } from './workspace.js';

/** What was used within this time is never removed, since a Lean process here or in another command may yet open it. */
const GRACE_MS = 3_600_000;
const PRUNE_EVERY_MS = 600_000;

/** One version of the sources, under one configuration. */
export interface Version {
  graph: Graph;
  dependencies: Built;
}

/** Where a file's imports come from, apart from the store. */
interface ImportSources extends Version {
  own: Built & { usable: Set<Module> };
}

/** Compiles into the state folder the imports that the user's build lacks. Equal keys are one entry in the store. */
export class Builder {
  private readonly store: ModuleStore;
  private readonly importDirs: ImportDirs;
  private readonly limit: LimitFunction;
  /** By key. A module that does not compile is remembered too, and is not compiled again. */
  private builds = new Once<BrokenImport | undefined>();
  private pruned = 0;

  constructor(private readonly options: WorkspaceOptions) {
    const folder = join(options.stateDir, 'build');
    this.store = new ModuleStore(folder);
    this.importDirs = new ImportDirs(join(folder, 'imports'), this.store);
    this.limit = pLimit(options.jobs);
  }

  /** Builds the imports, and gives the file that sees them. */
  async prepare(from: ImportSources, source: Source, imports: Imports): Promise<LeanFile> {
    this.pruneIfDue();
    const broken = await this.buildAll(from, imports);
    if (broken) throw broken;
    return this.leanFile(from, source, imports);
  }

  private searchPath({ graph, dependencies, own }: ImportSources, imports: Imports): string[] {
    const libDirs = [...dependencies.libDirs, ...own.libDirs];
    const compiled = [...importedModules(imports)].filter((module) => !own.usable.has(module));
    if (compiled.length === 0) return libDirs;
    const others = [...libDirs, toolchainLibDir(graph.resolver.configuration.toolchain)];
    return [this.importDirs.folderFor(compiled, others, dependencies.stamp + own.stamp), ...libDirs];
  }

  private leanFile(from: ImportSources, source: Source, imports: Imports): LeanFile {
    const { resolver } = from.graph;
    const { root, untrusted } = this.options;
    const { options, dynlibs, plugins } = source.settings;
    const native = untrusted ? undefined : nativeLibraries(resolver.configuration, source.name);
    return {
      text: resolver.texts.get(source.path)!,
      path: source.path,
      module: printName(source.name),
      root,
      toolchain: resolver.configuration.toolchain,
      searchPath: this.searchPath(from, imports),
      sourceDirs: {
        own: [...new Set(resolver.configuration.targets.map(({ srcDir }) => srcDir))],
        dependencies: [...new Set(resolver.configuration.packages.flatMap(({ srcDirs }) => srcDirs))],
      },
      options,
      dynlibs: [...(native?.dynlibs ?? []), ...dynlibs],
      plugins: [...(native?.plugins ?? []), ...plugins],
      ownRoots: resolver.ownRoots(),
      // The user may rebuild at any time, and a process that loaded that build must not outlast it.
      stamp: imports.stamp + from.own.stamp,
      untrusted,
    };
  }

  private async buildAll(from: ImportSources, imports: Imports): Promise<BrokenImport | undefined> {
    // Yielding first keeps a long chain of imports off the stack.
    await Promise.resolve();
    const missing = imports.own.filter((module) => !from.own.usable.has(module));
    // A module in the store needs its imports too, and which of those the user's build has can change.
    const results = missing.map((module) =>
      this.builds.get(module.key + from.own.stamp, () => this.build(from, module)),
    );
    return (await Promise.all(results)).find(Boolean);
  }

  private async build(from: ImportSources, module: Module): Promise<BrokenImport | undefined> {
    const broken = await this.buildAll(from, module.imports);
    if (broken || this.store.has(module.key)) return broken;
    const make = async (stem: string): Promise<void> => {
      this.options.report(`Building ${printName(module.name)}`);
      await compile(this.options.tools, this.leanFile(from, module, module.imports), module, stem);
    };
    try {
      await this.limit(() => this.store.add(module.key, make));
      return undefined;
    } catch (error) {
      if (error instanceof BrokenImport) return error;
      throw error;
    }
  }

  /** Clearing `builds` makes the next request for each module touch it in the store, so one in use never ages out. */
  private pruneIfDue(): void {
    const now = Date.now();
    if (now - this.pruned < PRUNE_EVERY_MS || this.limit.activeCount > 0) return;
    this.pruned = now;
    this.builds = new Once();
    this.importDirs.prune(now - GRACE_MS);
    this.store.prune(now - GRACE_MS);
  }
}
