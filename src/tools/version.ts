import { UsageError } from '../core/errors.js';
import type { Toolchain } from '../core/goal/workpiece.js';

/** The first release whose kernel has none of the known faults that a crafted inductive type can reach. */
export const PATCHED_LEAN = '4.33.1';
/** For a project that names no toolchain. */
export const DEFAULT_TOOLCHAIN = `leanprover/lean4:v${PATCHED_LEAN}`;
/** What is asked of conda-forge, which lags behind Lean's releases. The first that it has is installed. */
export const CONDA_RELEASES = [PATCHED_LEAN, '4.34.1', '4.33.0'];

const OLDEST_LEAN = '4.20.0';

/** A release candidate or a nightly build counts as earlier than the release that it leads up to. */
export function isAtLeast(version: string, release: string): boolean {
  const [numbers = '', suffix] = version.split('-');
  const order = numbers.localeCompare(release, 'en', { numeric: true });
  return order > 0 || (order === 0 && suffix === undefined);
}

/** Work on 4.34 began before the fixes were made, so only its final release is sure to have them. */
export function hasPatchedKernel({ version }: Toolchain): boolean {
  return isAtLeast(version, PATCHED_LEAN) && !version.startsWith('4.34.0-');
}

export const isSupported = ({ version }: Toolchain): boolean => isAtLeast(version.split('-')[0]!, OLDEST_LEAN);

export function requireSupported(toolchain: Toolchain): void {
  if (isSupported(toolchain)) return;
  throw new UsageError(
    `Lean ${toolchain.version} is too old: the proof gate needs ${OLDEST_LEAN} or later.\nPut a later one in lean-toolchain, such as ${DEFAULT_TOOLCHAIN}.`,
  );
}
