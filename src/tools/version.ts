import type { Toolchain } from '../core/workpiece.js';

/** The Lean that is installed for a project that names none. */
export const DEFAULT_LEAN = '4.33.0';

export function isAtLeast({ version }: Toolchain, major: number, minor: number): boolean {
  const [hasMajor = 0, hasMinor = 0] = version.split('.').map(Number);
  return hasMajor > major || (hasMajor === major && hasMinor >= minor);
}
