import { join, resolve } from 'node:path';
import { manifestFor, projectFiles } from '../../bench/support/mathlib.js';
import { scratch } from './scratch.js';

/** A built checkout of Mathlib. Tests that need one are skipped without it. */
export const mathlib = process.env.UNSORRY_TEST_MATHLIB ? resolve(process.env.UNSORRY_TEST_MATHLIB) : undefined;
export const describeWithMathlib = mathlib ? describe : describe.skip;
export const testWithMathlib = mathlib ? test : test.skip;

export const mathlibManifest = (name) => manifestFor(mathlib, name);

/**
 * A scratch Lake project with these files, which requires Mathlib by path. Its default target is every module under
 * the folder `library`. `options` are the package's `leanOptions`.
 */
export function mathlibProject(files, { library = 'Project', options = {} } = {}) {
  return scratch({ ...projectFiles(mathlib, library, options), ...files });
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
  return /^module\s/m.test(text) ? text.replace(/^module\s+/m, `$&${MATHLIB_IMPORTS}`) : MATHLIB_IMPORTS + text;
}
