import { existsSync, realpathSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { normalise } from '../core/leanText/source.js';
import { digest, fileStamp, readIfThere } from '../tools/files.js';
import { SavedAnswer } from './answers.js';
import { strayPath, toolchainLibDir, type Configuration, type Package } from './configuration.js';
import type { Built, Module } from './graph.js';
import { namesIn } from './importDirs.js';
import type { BuildFolder, LakeQuery } from './query.js';
import { builtModules, type Scan, type Scanner } from './stamps.js';
import type { WorkspaceOptions } from './workspace.js';

interface OwnBuilt extends Built {
  /** By path, for each module that is up to date, its `textDigest` as Lake read it. */
  texts: Record<string, string>;
  /** By path, for each that is not, the file's stamp at the time. An edit may bring it up to date again. */
  outdated: Record<string, string>;
}

type Build = BuildFolder & { libDir: string; scan: Scan };

function isEnough({ libDirs, onlyFor }: Built, wanted: () => string[]): boolean {
  const asked = onlyFor && new Set(onlyFor);
  return libDirs.every(existsSync) && (!asked || wanted().every((name) => asked.has(name)));
}

const NOTHING_BUILT: Built = { stamp: '', modules: [], libDirs: [] };

/** Asks Lake what is up to date in the user's own `lake build`, and asks again only when that may have changed. */
export class UserBuild {
  private readonly savedDependencies: SavedAnswer<Built>;
  private readonly savedOwn: SavedAnswer<OwnBuilt>;
  private readonly askAgainFile: string;

  constructor(
    private readonly options: WorkspaceOptions,
    private readonly query: LakeQuery,
    private readonly scanner: Scanner,
  ) {
    this.savedDependencies = new SavedAnswer(options.stateDir, 'dependencies');
    this.savedOwn = new SavedAnswer(options.stateDir, 'modules');
    this.askAgainFile = join(options.stateDir, 'lake/ask-again');
  }

  /** `sourcesStamp` stands for the configuration and the dependencies' sources. `wanted` gives the names that are imported. */
  async dependencies(
    { packages, toolchain }: Configuration,
    sourcesStamp: string,
    wanted: () => string[],
  ): Promise<Built> {
    const builds = await this.buildsOf(packages);
    if (builds.every(({ scan }) => scan.files.length === 0)) return NOTHING_BUILT;
    const stamp = digest([this.options.root, toolchain, sourcesStamp, builds.map((build) => build.stamp)]);
    return this.savedDependencies.get(
      stamp,
      (answer) => isEnough(answer, wanted),
      (last) => this.ask(stamp, builds, builds, [...(last?.modules ?? []), ...wanted()]),
    );
  }

  /** Which of these modules, each listed after its imports, can be imported from the user's build. */
  async own(
    configuration: Configuration,
    sourcesStamp: string,
    wanted: Module[],
  ): Promise<Built & { usable: Set<Module> }> {
    const { project, packages, toolchain } = configuration;
    const { root, untrusted } = this.options;
    const usable = new Set<Module>();
    // Someone else's `.lake` may hold anything.
    const [own] = project && wanted.length > 0 && !untrusted ? await this.buildsOf([project]) : [];
    if (!own?.scan.files.length) return { ...NOTHING_BUILT, usable };
    // Lean looks for a module only in the first folder that has its first component, so one would hide the other.
    const others = new Set([...packages.map(({ libDir }) => libDir), toolchainLibDir(toolchain)].flatMap(namesIn));
    if (namesIn(own.libDir).some((name) => others.has(name))) return { ...NOTHING_BUILT, usable };
    const builds = [own, ...(await this.buildsOf(packages))];
    const stamp = digest([root, toolchain, sourcesStamp, builds.map((build) => build.stamp)]);
    const isUnedited = (stamps: Record<string, string>, path: string): boolean =>
      stamps[path] === undefined || stamps[path] === fileStamp(join(root, path));
    const names = wanted.map(({ name }) => name.join('/'));
    const answer = await this.savedOwn.get(
      stamp,
      (last) => wanted.every(({ path }) => isUnedited(last.outdated, path)) && isEnough(last, () => names),
      async (last) => {
        const sources = builtModules(own.scan).flatMap((name) => configuration.moduleNamed(name.split('/')) ?? []);
        const outdated = Object.fromEntries(sources.map(({ path }) => [path, fileStamp(join(root, path))]));
        const built = await this.ask(stamp, [own], builds, [...(last?.modules ?? []), ...names]);
        const current = new Set(built.modules);
        const texts: OwnBuilt['texts'] = {};
        for (const { name, path } of sources.filter(({ name }) => current.has(name.join('/')))) {
          const text = await readIfThere(join(root, path));
          if (text === undefined || !isUnedited(outdated, path)) continue;
          texts[path] = digest([name, normalise(text)]);
          delete outdated[path];
        }
        return { ...built, texts, outdated };
      },
    );
    for (const module of wanted) {
      const isSame = answer.texts[module.path] === module.textDigest;
      if (isSame && module.imports.own.every((imported) => usable.has(imported))) usable.add(module);
    }
    return usable.size > 0 ? { ...answer, usable } : { ...NOTHING_BUILT, usable };
  }

  /**
   * Has Lake look afresh next time. A module can be out of date for a reason that no stamp shows, such as a custom
   * target, and then the user's remedy would change nothing that is watched.
   */
  async askAgain(): Promise<void> {
    await mkdir(dirname(this.askAgainFile), { recursive: true });
    await writeFile(this.askAgainFile, '');
  }

  private buildsOf(packages: Package[]): Promise<Build[]> {
    return Promise.all(
      packages.map(async ({ dir, buildDir, libDir }) => {
        const scan = await this.scanner.build(libDir);
        return { folder: dir, buildDir, libDir, stamp: digest([dir, scan.stamp, fileStamp(this.askAgainFile)]), scan };
      }),
    );
  }

  /** Asks about the modules of some builds, starting with those that matter, in a workspace that has all the builds. */
  private async ask(stamp: string, asked: Build[], all: Build[], first: string[]): Promise<Built> {
    const built = new Set(asked.flatMap(({ scan }) => builtModules(scan)));
    const order = new Set([...first.filter((name) => built.has(name)), ...built]);
    const { names, isWhole } = await this.query.current(
      Array.from(order, (name) => name.split('/')),
      all,
    );
    const modules = names.map((name) => name.join('/'));
    const isCurrent = new Set(modules);
    const libDirs = asked.flatMap(({ folder, libDir, scan }) => {
      if (scan.files.length === 0) return [];
      if (builtModules(scan).every((name) => !isCurrent.has(name) || existsSync(join(libDir, `${name}.olean`))))
        return [libDir];
      // Lake has restored the missing ones from its artifact cache, into the mirror. The rest are links from there.
      const restored = join(this.query.mirrorOf(folder), relative(folder, libDir));
      if (realpathSync(restored) !== restored) throw strayPath(this.options.root, realpathSync(restored));
      return [restored, libDir];
    });
    return { stamp, modules, libDirs, ...(!isWhole && { onlyFor: first }) };
  }
}
