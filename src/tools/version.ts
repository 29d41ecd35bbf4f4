import { UsageError } from '../core/errors.js';
import type { Toolchain } from '../core/goal/workpiece.js';

/** The Lean that is installed for a project that names none. */
export const DEFAULT_LEAN = '4.33.0';
export const DEFAULT_TOOLCHAIN = `leanprover/lean4:v${DEFAULT_LEAN}`;

/** The first release of Lean 4 with `String.Pos.Raw`, which the gate's program needs. */
const OLDEST_MINOR = 25;

export function requireSupported({ version }: Toolchain): void {
  if (Number(version.split('.')[1]) >= OLDEST_MINOR) return;
  throw new UsageError(
    `Lean ${version} is too old: the proof gate needs 4.${OLDEST_MINOR} or later.\nPut a later one in lean-toolchain, such as ${DEFAULT_TOOLCHAIN}.`,
  );
}
