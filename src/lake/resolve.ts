import { existsSync, realpathSync } from 'node:fs';
import { join, posix, relative } from 'node:path';
import { UsageError } from '../core/errors.js';
import { parseHeader, printName } from '../core/leanText/header.js';
import { toolchainLibDir, type Configuration, type Source } from './configuration.js';
import { BrokenImport } from './workspace.js';

export type Resolved =
  | { kind: 'own'; source: Source }
  | { kind: 'dependency'; name: string[]; packageName: string }
  | { kind: 'toolchain' | 'unknown'; name: string[] };

/** Says which module each imported name stands for, in one version of the sources. */
export class Resolver {
  private readonly names = new Map<string, Resolved>();
  private roots: string[] | undefined;

  constructor(
    private readonly root: string,
    readonly configuration: Configuration,
    readonly texts: ReadonlyMap<string, string>,
  ) {}

  importsOf(path: string): Resolved[] {
    const { prelude, imports } = parseHeader(this.texts.get(path) ?? '');
    const names = [...(prelude ? [] : [['Init']]), ...imports.map(({ name }) => name)];
    return [...new Set(names.map((name) => this.resolve(name)))];
  }

  ownRoots(): string[] {
    if (!this.roots) {
      const names = [...this.texts.keys()].map((path) => this.configuration.sourceAt(path).name);
      const own = names.filter((name) => ['own', 'unknown'].includes(this.resolve(name).kind));
      this.roots = [...new Set(own.map((name) => name[0]!))].sort();
    }
    return this.roots;
  }

  /** Tells a dependency that is absent or not built, which is a fault of the set-up, from a mistake in one file. */
  explain(importer: string, found: Exclude<Resolved, { kind: 'own' }>): Error {
    const { dependencies, toolchain } = this.configuration;
    const name = printName(found.name);
    const remedy = (packages: string[]): string =>
      `Run ${packages.includes('mathlib') ? '`lake exe cache get` and ' : ''}\`lake build ${name}\` in ${this.root}.`;
    if (found.kind === 'dependency') {
      return new UsageError(
        `${importer} imports ${name}, which the dependency ${found.packageName} has not built with Lean ${toolchain.version}, or has changed since. ${remedy([found.packageName])}`,
      );
    }
    const absent = dependencies.filter(({ lakefile }) => !lakefile).map((dependency) => dependency.name);
    if (absent.length === 0 || this.configuration.moduleNamed(found.name)) {
      return new BrokenImport(
        `${importer}: unknown module '${name}'. Check the name, or add the package that has it to the lakefile.`,
      );
    }
    return new UsageError(
      `${importer} imports ${name}, and these dependencies have not been fetched as the manifest has them: ${absent.join(', ')}. ${remedy(absent)}`,
    );
  }

  private resolve(name: string[]): Resolved {
    const id = JSON.stringify(name);
    let resolved = this.names.get(id);
    if (!resolved) this.names.set(id, (resolved = this.look(name)));
    return resolved;
  }

  /** A target's module hides any other, as under Lake. A loose `Std.lean` does not, as under plain `lean`. */
  private look(name: string[]): Resolved {
    // Between `«»` a component can be anything, and it becomes part of a path.
    if (name.some((part) => /^\.*$|[/\0]/.test(part))) return { kind: 'unknown', name };
    const { packages, toolchain } = this.configuration;
    const module = this.configuration.moduleNamed(name, this.texts);
    if (module) return { kind: 'own', source: module };
    const has = (folder: string, extension: string): boolean => existsSync(join(folder, ...name) + extension);
    const provider =
      packages.find(({ libDir }) => has(libDir, '.trace')) ??
      (has(toolchainLibDir(toolchain), '.olean') ? 'toolchain' : this.loose(name)) ??
      packages.find(({ srcDirs }) => srcDirs.some((folder) => has(folder, '.lean')));
    if (!provider || provider === 'toolchain') return { kind: provider ?? 'unknown', name };
    return 'path' in provider
      ? { kind: 'own', source: provider }
      : { kind: 'dependency', name, packageName: provider.name };
  }

  /** A file outside the targets, or one that a link leads to, which is listed under its real path only. */
  private loose(name: string[]): Source | undefined {
    const { targets } = this.configuration;
    const path = `${name.join('/')}.lean`;
    if (this.texts.has(path)) return { name, path, settings: targets.at(-1)!.settings };
    for (const { srcDir } of targets) {
      const linked = posix.join(srcDir, path);
      if (this.texts.has(linked) || !existsSync(join(this.root, linked))) continue;
      const real = relative(realpathSync(this.root), realpathSync(join(this.root, linked)));
      if (this.texts.has(real)) return { name, path: real, settings: this.configuration.sourceAt(linked).settings };
    }
    return undefined;
  }
}
