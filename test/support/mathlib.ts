import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { scratch } from './scratch.js';

/** A built checkout of Mathlib. Tests that need one are skipped without it. */
export const mathlib = process.env.UNSORRY_TEST_MATHLIB ? resolve(process.env.UNSORRY_TEST_MATHLIB) : undefined;
export const describeWithMathlib = mathlib ? describe : describe.skip;
export const testWithMathlib = mathlib ? test : test.skip;

/** A manifest that takes Mathlib and each of its dependencies from where they lie, so that Lake fetches nothing. */
export function mathlibManifest(name) {
  const { version, packagesDir, packages } = JSON.parse(readFileSync(join(mathlib, 'lake-manifest.json'), 'utf8'));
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

/**
 * A scratch Lake project with these files, which requires Mathlib by path. Its default target is every module under
 * the folder `library`. `options` are the package's `leanOptions`.
 */
export function mathlibProject(files, { library = 'Project', options = {} } = {}) {
  const leanOptions = Object.entries(options).map(([name, value]) => `${name} = ${JSON.stringify(value)}\n`);
  return scratch({
    'lean-toolchain': readFileSync(join(mathlib, 'lean-toolchain'), 'utf8'),
    'lake-manifest.json': mathlibManifest('project'),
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
    ...files,
  });
}

/** Mathlib's everyday tactics and the real numbers, for which only a part of it need be built. */
export const MATHLIB_IMPORTS = [
  'Data.Real.Basic',
  'Tactic.Common',
  'Tactic.Linarith',
  'Tactic.Positivity',
  'Tactic.Ring',
]
  .map((name) => `import Mathlib.${name}\n`)
  .join('');

/** The folders of Mathlib's and its dependencies' compiled modules. */
export function mathlibSearchPath() {
  return JSON.parse(mathlibManifest('any')).packages.map(({ dir }) => join(dir, '.lake/build/lib/lean'));
}

/** A Lean text with `MATHLIB_IMPORTS` at the top of its header. */
export function withMathlib(text) {
  return /^module\s/.test(text) ? text.replace(/^module\s+/, `$&${MATHLIB_IMPORTS}`) : MATHLIB_IMPORTS + text;
}
