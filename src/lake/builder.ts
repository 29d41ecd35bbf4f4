import { join } from 'node:path';
import pLimit, { type LimitFunction } from 'p-limit';
import { printName } from '../core/leanText/header.js';
import type { LeanFile } from '../core/goal/workpiece.js';
import { Once } from '../tools/once.js';
import { BrokenImport } from './workspace.js';
import type { UserBuild } from './adopt.js';
import { compile } from './compile.js';
import type { Configuration } from './configuration.js';
import type { Graph, Imports, Module } from './graph.js';
import { nativeLibraries } from './native.js';
import type { Source } from './resolve.js';
import { Shelves } from './shelves.js';
import type { Site } from './site.js';
import { ModuleStore } from './store.js';

/** What was used this lately is never removed, since a Lean process here or in another command may yet open it. */
const GRACE_MS = 3_600_000;
const PRUNE_EVERY_MS = 600_000;

/** One version of the sources, under one configuration. */
export interface Version {
  configuration: Configuration;
  graph: Graph;
  /** Absent where a `.lake` folder may have come from someone else. */
  userBuild: UserBuild | undefined;
}

/** Compiles imports into the state folder. All versions share one store, in which equal keys are one entry. */
export class Builder {
  private readonly store: ModuleStore;
  private readonly shelves: Shelves;
  private readonly limit: LimitFunction;
  /** By key. Lean's refusal is a result like any other, and is not asked for again. */
  private builds = new Once<BrokenImport | undefined>();
  private pruned = 0;

  constructor(private readonly site: Site) {
    const folder = join(site.stateDir, 'build');
    this.store = new ModuleStore(folder);
    this.shelves = new Shelves(join(folder, 'shelves'), this.store);
    this.limit = pLimit(site.jobs);
  }

  /** Builds the imports, and gives the file that sees them. */
  async prepare(version: Version, source: Source, imports: Imports): Promise<LeanFile> {
    this.pruneIfDue();
    const broken = await this.buildAll(version, imports);
    if (broken) throw broken;
    return this.leanFile(version, source, imports);
  }

  private leanFile({ configuration, graph }: Version, source: Source, imports: Imports): LeanFile {
    const { resolver } = graph;
    const { options, dynlibs, plugins } = source.target.setting;
    const native = this.site.untrusted ? undefined : nativeLibraries(configuration, source.name);
    const shelf = imports.own.length > 0 ? [this.shelves.place(imports, resolver.foreign)] : [];
    return {
      text: resolver.texts.get(source.path)!,
      path: source.path,
      module: printName(source.name),
      root: this.site.root,
      toolchain: configuration.toolchain,
      searchPath: [...shelf, ...configuration.dependencies.map(({ library }) => library)],
      options,
      dynlibs: [...(native?.dynlibs ?? []), ...dynlibs],
      plugins: [...(native?.plugins ?? []), ...plugins],
      ownRoots: resolver.ownRoots(),
      stamp: imports.stamp,
      untrusted: this.site.untrusted,
    };
  }

  private async buildAll(version: Version, imports: Imports): Promise<BrokenImport | undefined> {
    // Yielding first keeps a long chain of imports off the stack.
    await Promise.resolve();
    const results = imports.own.map((module) => this.builds.get(module.key, () => this.build(version, module)));
    return (await Promise.all(results)).find(Boolean);
  }

  private async build(version: Version, module: Module): Promise<BrokenImport | undefined> {
    const broken = await this.buildAll(version, module.imports);
    if (broken || this.store.has(module.key)) return broken;
    const make = async (stem: string): Promise<void> => {
      if (version.userBuild?.adopt(module, stem)) return;
      this.site.report(`Building ${printName(module.name)}`);
      await compile(this.site.tools, this.leanFile(version, module, module.imports), module, stem);
    };
    try {
      await this.limit(() => this.store.add(module.key, make));
      return undefined;
    } catch (error) {
      if (error instanceof BrokenImport) return error;
      throw error;
    }
  }

  /** Forgetting the builds has each one that is still wanted marked as used again, well within the grace. */
  private pruneIfDue(): void {
    const now = Date.now();
    if (now - this.pruned < PRUNE_EVERY_MS || this.limit.activeCount > 0) return;
    this.pruned = now;
    this.builds = new Once();
    this.shelves.prune(now - GRACE_MS);
    this.store.prune(now - GRACE_MS);
  }
}
