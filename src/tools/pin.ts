import { dirname, join, resolve } from 'node:path';
import { readIfThere } from './files.js';

/** The toolchain that a `lean-toolchain` file asks for. */
export interface Pin {
  file: string;
  /** In elan's full form where it names a release, such as `leanprover/lean4:v4.33.0`. */
  name: string;
}

/** Elan lets the origin and the `v` be left out, and keeps nightly builds under an origin of their own. */
export function fullName(written: string): string {
  const [, origin = 'leanprover/lean4', release] = /^(?:([\w.-]+\/[\w.-]+):)?([\w.+-]+)$/.exec(written) ?? [];
  if (!release) return written;
  if (/^\d/.test(release)) return `${origin}:v${release}`;
  if (release.startsWith('nightly-')) return `${origin.replace(/(-nightly)?$/, '-nightly')}:${release}`;
  return /^v\d|^(stable|beta|nightly)$/.test(release) ? `${origin}:${release}` : written;
}

/** Whether a Lean of this version is the one named. A channel such as `stable` names no version. */
export function satisfies(version: string, { name }: Pin): boolean {
  return name === `leanprover/lean4:v${version}`;
}

/** The nearest `lean-toolchain` at or above a folder, as elan finds it. */
export async function readPin(root: string): Promise<Pin | undefined> {
  for (let folder = resolve(root); ; folder = dirname(folder)) {
    const file = join(folder, 'lean-toolchain');
    const written = (await readIfThere(file))?.trim().split(/\s/)[0];
    if (written) return { file, name: fullName(written) };
    if (folder === dirname(folder)) return undefined;
  }
}
