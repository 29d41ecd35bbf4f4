import { existsSync, realpathSync } from 'node:fs';
import { join, posix, relative, resolve } from 'node:path';
import * as z from 'zod';
import { UsageError } from '../core/errors.js';
import type { LeanFile, Toolchain } from '../core/goal/workpiece.js';
import { isWithin } from '../tools/files.js';
import type { Dependency } from './dependencies.js';

const Target = z.object({
  srcDir: z.string(),
  options: z.record(z.string(), z.union([z.string(), z.number(), z.boolean()])),
  args: z.array(z.string()),
});
const Package = z.object({
  dir: z.string(),
  buildDir: z.string(),
  libDir: z.string(),
  irDir: z.string(),
  srcDirs: z.array(z.string()),
});

/** The answer of the `describe` script. Its first two packages are the query's own and the project. */
export const Description = z.object({
  packages: z.array(Package),
  targets: z.array(Target),
  loose: Target,
  modules: z.array(z.tuple([z.array(z.string()), z.number()])),
});
export type Description = z.infer<typeof Description>;
export type Package = z.infer<typeof Package>;

/** How Lake has Lean treat the files of one library or executable. */
export interface LeanSettings extends Pick<LeanFile, 'options' | 'dynlibs' | 'plugins'> {
  /** Flags for the size of Lean's stack. */
  stack: string[];
}

/** One of the project's files, under a module name. */
export interface Source {
  name: string[];
  path: string;
  settings: LeanSettings;
}

/** The values of a flag, whether they are joined to it or follow it. */
function valuesOf(args: string[], flag: string): string[] {
  return args.flatMap((arg, at) => {
    if (arg === flag) return args.slice(at + 1, at + 2);
    const joined = flag.startsWith('--') ? `${flag}=` : flag;
    return arg.startsWith(joined) ? [arg.slice(joined.length)] : [];
  });
}

/** `leanOptions` win over any `-D`. */
function settingsOf(root: string, { options, args }: Description['loose']): LeanSettings {
  const defined = valuesOf(args, '-D').map((pair): [string, string] => {
    const [name = '', ...value] = pair.split('=');
    return [name.trim(), value.join('=').trim()];
  });
  return {
    options: { ...Object.fromEntries(defined), ...options },
    dynlibs: valuesOf(args, '--load-dynlib').map((path) => resolve(root, path)),
    plugins: valuesOf(args, '--plugin').map((path) => resolve(root, path)),
    stack: [...valuesOf(args, '-s'), ...valuesOf(args, '--tstack')].map((size) => `--tstack=${size}`),
  };
}

export const toolchainLibDir = ({ prefix }: Toolchain): string => join(prefix, 'lib/lean');

const componentsOf = (path: string): string[] => path.replace(/\.lean$/, '').split('/');

/** Stands for any file that may be added to a folder, so that Lake need not be asked about each of a queue's proofs. */
export const anyFileBeside = (path: string): string => posix.join(posix.dirname(path), '_any_.lean');

/** The names that Lake might know these files by. */
export function candidateNames(paths: string[]): string[][] {
  return paths.map(componentsOf).flatMap((parts) => parts.map((_, from) => parts.slice(from)));
}

/** What Lake says of the project. A plain folder is a package with no targets. */
export class Configuration {
  /** Absent for a plain folder. */
  readonly project: Package | undefined;
  /** Those that are there, in the order that Lean searches them. */
  readonly packages: (Package & { name: string })[];
  /** From the project's folder. The last is for files that belong to no target. */
  readonly targets: { srcDir: string; settings: LeanSettings }[];
  private readonly sources = new Map<string, Source>();

  constructor(
    private readonly root: string,
    readonly toolchain: Toolchain,
    readonly dependencies: Dependency[],
    { packages, targets, loose, modules }: Description,
  ) {
    this.project = packages[1];
    this.packages = packages.slice(2).flatMap((one) => {
      const dependency = dependencies.find(({ folder, lakefile }) => lakefile && folder === one.dir);
      return dependency ? [{ ...one, name: dependency.name }] : [];
    });
    this.targets = [...targets, loose].map((one) => ({
      srcDir: relative(root, one.srcDir),
      settings: settingsOf(root, one),
    }));
    for (const [name, index] of modules.toSorted((a, b) => a[1] - b[1])) {
      const { srcDir, settings } = this.targets[index]!;
      const path = `${posix.join(srcDir, ...name)}.lean`;
      this.sources.set(path, { name, path, settings });
    }
  }

  /** The file as a module of a library or executable, if it is one. */
  moduleAt(path: string): Source | undefined {
    const exact = this.sources.get(path);
    if (exact) return exact;
    const beside = this.sources.get(anyFileBeside(path));
    return beside && { ...beside, path, name: beside.name.with(-1, componentsOf(path).at(-1)!) };
  }

  /** The project's module of this name. With `among`, only if its file is one of those. */
  moduleNamed(name: string[], among?: ReadonlyMap<string, unknown>): Source | undefined {
    for (const { srcDir } of this.targets) {
      const source = this.moduleAt(`${posix.join(srcDir, ...name)}.lean`);
      if (source?.name.join('/') === name.join('/') && (!among || among.has(source.path))) return source;
    }
    return undefined;
  }

  sourceAt(path: string): Source {
    return this.moduleAt(path) ?? { name: componentsOf(path), path, settings: this.targets.at(-1)!.settings };
  }

  /** The sandbox shows what the configuration names, so someone else's must not be able to name the user's files. */
  checkReach(): void {
    const real = (paths: string[]): string[] =>
      paths.filter((path) => existsSync(path)).map((path) => realpathSync(path));
    const native = real(this.targets.flatMap(({ settings }) => [...settings.dynlibs, ...settings.plugins]));
    const stray =
      native.find((path) => !/\.(so|dylib)$/.test(path)) ??
      real(this.packages.flatMap(({ buildDir, libDir }) => [buildDir, libDir])).find(
        (path) =>
          !/\/\.lake\/build(\/lib(\/lean)?)?$/.test(path) && !isWithin(join(realpathSync(this.root), '.lake'), path),
      );
    if (stray) throw strayPath(this.root, stray);
  }
}

export function strayPath(root: string, path: string): UsageError {
  return new UsageError(
    `The Lake configuration in ${root} would show ${path} to sandboxed code, and that is no Lake build. Remove the setting or link that leads there.`,
  );
}
