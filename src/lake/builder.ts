import { join } from 'node:path';
import pLimit, { type LimitFunction } from 'p-limit';
import { printName } from '../core/leanText/header.js';
import type { LeanFile } from '../core/goal/workpiece.js';
import { digest } from '../tools/files.js';
import { Once } from '../tools/once.js';
import { compile } from './compile.js';
import { toolchainLibDir, type Source } from './configuration.js';
import { importedModules, type Built, type Graph, type Imports, type Module } from './graph.js';
import { linkImports } from './importDirs.js';
import { nativeLibraries } from './native.js';
import { FolderStore } from './store.js';
import { BrokenImport, type WorkspaceOptions } from './workspace.js';

/** What was used within this time is never removed, since a Lean process here or in another command may yet open it. */
const GRACE_MS = 3_600_000;
const PRUNE_EVERY_MS = 600_000;
/** One as the user has it, and one with the proofs in it. */
const VERSIONS_KEPT = 2;

/** Where a file's imports come from, apart from the store. */
interface ImportSources {
  graph: Graph;
  own: Built & { usable: Set<Module> };
}

/** Compiles into the state folder the imports that the user's build lacks. Equal keys are one entry in the store. */
export class Builder {
  /** A folder for each compiled module. */
  private readonly modules: FolderStore;
  /** A folder for each set of imports, with links to their files. */
  private readonly importDirs: FolderStore;
  private readonly limit: LimitFunction;
  /** By key. A module that does not compile is remembered too, and is not compiled again. */
  private builds = new Once<BrokenImport | undefined>();
  private pruned = 0;

  constructor(private readonly options: WorkspaceOptions) {
    this.modules = new FolderStore(join(options.stateDir, 'build/modules'));
    this.importDirs = new FolderStore(join(options.stateDir, 'build/imports'));
    this.limit = pLimit(options.jobs);
  }

  /** Builds the imports, and gives the file that sees them. */
  async prepare(from: ImportSources, source: Source, imports: Imports): Promise<LeanFile> {
    this.pruneIfDue();
    const broken = await this.buildAll(from, imports);
    if (broken) throw broken;
    return this.leanFile(from, source, imports);
  }

  private async searchPath({ graph, own }: ImportSources, imports: Imports): Promise<string[]> {
    const { dependencies, resolver } = graph;
    const libDirs = [...dependencies.libDirs, ...own.libDirs];
    const compiled = [...importedModules(imports)].filter((module) => !own.usable.has(module));
    if (compiled.length === 0) return libDirs;
    const others = [...libDirs, toolchainLibDir(resolver.configuration.toolchain)];
    const key = digest([compiled.map((module) => module.key), others, dependencies.stamp + own.stamp]);
    const modules = compiled.map((module) => ({ name: module.name, folder: this.modules.pathOf(module.key) }));
    await this.importDirs.add(key, (folder) => linkImports(folder, modules, others));
    return [this.importDirs.pathOf(key), ...libDirs];
  }

  private async leanFile(from: ImportSources, source: Source, imports: Imports): Promise<LeanFile> {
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
      searchPath: await this.searchPath(from, imports),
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
    if (broken || this.modules.has(module.key)) return broken;
    const make = async (folder: string): Promise<void> => {
      this.options.report(`Building ${printName(module.name)}`);
      await compile(this.options.tools, await this.leanFile(from, module, module.imports), module, folder);
    };
    try {
      await this.limit(() => this.modules.add(module.key, make));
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
    this.modules.prune(now - GRACE_MS, VERSIONS_KEPT);
  }
}
