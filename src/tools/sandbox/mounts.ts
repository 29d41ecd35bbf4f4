import { existsSync, realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';

/** A path as the confined program names it, and the real one behind it. */
export interface Mount {
  path: string;
  real: string;
}

const TOOLCHAIN_PARTS = ['bin', 'lib', 'lib64', 'libexec', 'include', 'src/lean'];

/** A toolchain's prefix may be a whole conda environment or `~/.local`, whose other folders can hold keys. */
function narrow(path: string): string[] {
  return existsSync(join(path, 'bin/lean')) ? TOOLCHAIN_PARTS.map((part) => join(path, part)) : [path];
}

/** Those of the paths that exist, each under its given name and its real one. */
export function mountsOf(paths: string[]): Mount[] {
  const mounts = new Map<string, string>();
  for (const path of paths.flatMap(narrow).filter((path) => existsSync(path))) {
    const real = realpathSync(path);
    mounts.set(resolve(path), real).set(real, real);
  }
  return [...mounts].map(([path, real]) => ({ path, real }));
}
