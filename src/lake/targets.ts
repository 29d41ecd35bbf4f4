import { posix, relative, resolve } from 'node:path';
import { parseName, printName } from '../core/leanText/header.js';
import type { LeanFile } from '../core/goal/workpiece.js';
import type { Lakefile } from './lakefile.js';

/** How Lake has Lean treat the files of one library or executable. */
export interface Setting extends Pick<LeanFile, 'options' | 'dynlibs' | 'plugins'> {
  /** Flags for the size of Lean's stack. */
  stack: string[];
  /** The parts of the configuration that Lake records with a build. */
  traced: { options: LeanFile['options']; args: string[] };
}

export interface Target {
  /** From the package's folder, with forward slashes. Empty for that folder itself. */
  srcDir: string;
  holds(name: string[]): boolean;
  setting: Setting;
}

type Part = Pick<Lakefile, 'leanOptions' | 'moreLeanArgs' | 'weakLeanArgs'>;

/** The values of a flag, whether they are joined to it or follow it. */
function valuesOf(args: string[], flag: string): string[] {
  return args.flatMap((arg, at) => {
    if (arg === flag) return args.slice(at + 1, at + 2);
    const joined = flag.startsWith('--') ? `${flag}=` : flag;
    return arg.startsWith(joined) ? [arg.slice(joined.length)] : [];
  });
}

/** Later parts win, and `leanOptions` win over any `-D`. */
function settingOf(folder: string, parts: Part[]): Setting {
  const traced = {
    options: Object.fromEntries(parts.flatMap((part) => Object.entries(part.leanOptions))),
    args: parts.flatMap((part) => part.moreLeanArgs),
  };
  const args = [...parts.flatMap((part) => part.weakLeanArgs), ...traced.args];
  const defined = valuesOf(args, '-D').map((pair): [string, string] => {
    const [name = '', ...value] = pair.split('=');
    return [name.trim(), value.join('=').trim()];
  });
  return {
    options: { ...Object.fromEntries(defined), ...traced.options },
    dynlibs: valuesOf(args, '--load-dynlib').map((path) => resolve(folder, path)),
    plugins: valuesOf(args, '--plugin').map((path) => resolve(folder, path)),
    stack: [...valuesOf(args, '-s'), ...valuesOf(args, '--tstack')].map((size) => `--tstack=${size}`),
    traced,
  };
}

const startsWith = (name: string[], prefix: string[]): boolean => prefix.every((part, at) => name[at] === part);

/** `A` is that module, `A.+` those below it, and `A.*` both. */
function globMatcher(glob: string): (name: string[]) => boolean {
  const base = parseName(glob.replace(/\.[+*]$/, ''));
  const [itself, below] = [!glob.endsWith('.+'), /\.[+*]$/.test(glob)];
  return (name) => startsWith(name, base) && (name.length === base.length ? itself : below);
}

/** A package's targets in the order that Lake searches them, and `loose` for the files that belong to none. */
export function targetsOf(folder: string, lakefile: Lakefile): { targets: Target[]; loose: Target } {
  const target = (part: Part & { srcDir: string }, holds: Target['holds']): Target => ({
    srcDir: relative(folder, resolve(folder, lakefile.srcDir, part.srcDir)),
    holds,
    setting: settingOf(folder, [lakefile, part]),
  });
  const libraries = lakefile.lean_lib.map((library) => {
    const roots = library.roots ?? [library.name];
    const globs = (library.globs ?? roots).map(globMatcher);
    const matches = (name: string[]): boolean => globs.some((glob) => glob(name));
    const built = roots.map(parseName).filter(matches);
    return target(library, (name) => matches(name) || built.some((root) => startsWith(name, root)));
  });
  const executables = lakefile.lean_exe.map((executable) => {
    const root = printName(parseName(executable.root ?? executable.name));
    return target(executable, (name) => printName(name) === root);
  });
  return {
    targets: [...libraries.reverse(), ...executables.reverse()],
    loose: { srcDir: '', holds: () => true, setting: settingOf(folder, [lakefile]) },
  };
}

export function sourcePath(target: Target, name: string[]): string {
  return `${posix.join(target.srcDir, ...name)}.lean`;
}

/** The name that a file has in a target, if it is one of that target's. */
export function nameIn(target: Target, path: string): string[] | undefined {
  const prefix = target.srcDir && `${target.srcDir}/`;
  if (!path.startsWith(prefix)) return undefined;
  const name = path
    .slice(prefix.length)
    .replace(/\.lean$/, '')
    .split('/');
  return target.holds(name) ? name : undefined;
}
