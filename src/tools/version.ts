import type { Toolchain } from '../core/workpiece.js';

export function isAtLeast({ version }: Toolchain, major: number, minor: number): boolean {
  const [hasMajor = 0, hasMinor = 0] = version.split('.').map(Number);
  return hasMajor > major || (hasMajor === major && hasMinor >= minor);
}
