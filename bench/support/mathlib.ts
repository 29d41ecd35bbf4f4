import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

interface Entry {
  name: string;
  type: string;
  dir: string;
  configFile: string;
}

/** A manifest that takes a built Mathlib and each of its dependencies from where they lie, so that Lake fetches nothing. */
export function manifestFor(mathlib: string, name: string): string {
  const text = readFileSync(join(mathlib, 'lake-manifest.json'), 'utf8');
  const { version, packagesDir, packages } = JSON.parse(text) as {
    version: string;
    packagesDir: string;
    packages: Entry[];
  };
  const own = { name: 'mathlib', type: 'path', dir: '.', configFile: 'lakefile.lean' };
  const entries = [own, ...packages].map((entry) => ({
    type: 'path',
    scope: '',
    name: entry.name,
    manifestFile: 'lake-manifest.json',
    inherited: entry !== own,
    dir: resolve(mathlib, entry.type === 'path' ? entry.dir : join(packagesDir, entry.name)),
    configFile: entry.configFile,
  }));
  return JSON.stringify({ version, packagesDir: '.lake/packages', packages: entries, name, lakeDir: '.lake' });
}

/** The files of a Lake project that requires that Mathlib. Its default target is every module under `library`. */
export function projectFiles(
  mathlib: string,
  library: string,
  options: Record<string, unknown> = {},
): Record<string, string> {
  const leanOptions = Object.entries(options).map(([name, value]) => `${name} = ${JSON.stringify(value)}\n`);
  return {
    'lean-toolchain': readFileSync(join(mathlib, 'lean-toolchain'), 'utf8'),
    'lake-manifest.json': manifestFor(mathlib, 'project'),
    'lakefile.toml': `name = "project"
defaultTargets = ["${library}"]

[leanOptions]
${leanOptions.join('')}
[[require]]
name = "mathlib"
path = ${JSON.stringify(mathlib)}

[[lean_lib]]
name = "${library}"
globs = ["${library}.+"]
`,
  };
}
