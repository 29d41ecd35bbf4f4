import type { Toolchain } from '../core/goal/workpiece.js';
import type { Command } from './tether.js';

/** The folders that a confined process may see, beside the system's own programs and libraries. */
export interface Confinement {
  readable: string[];
  writable: string[];
  /** Leaves it the network, which a coding agent needs to reach its model. */
  network?: boolean;
}

/** Wraps a command so that it has no network, no home folder, and only the given folders. */
export type Sandbox = (command: Command, confinement: Confinement) => Command;

/** The outside programs. Each is looked for once, when it is first asked for, and installed if it is missing. */
export interface Tools {
  /** The per-user cache. */
  cache: string;
  /** Logs what becomes of a process, at the level `debug`. */
  debug(message: string, fields: object): void;
  /** The Lean for a project, which follows its `lean-toolchain` where it can and reports a mismatch. */
  toolchain(root: string): Promise<Toolchain>;
  /** The environment for running a toolchain's programs. It holds no keys. */
  leanEnv(toolchain: Toolchain): Record<string, string>;
  /** Where the user's own Lake may keep its artifact cache, in the order that it prefers. */
  lakeCaches(toolchain: Toolchain): string[];
  /** Throws `UsageError` where there is none. With `--no-sandbox`, it returns commands as they are. */
  sandbox(): Promise<Sandbox>;
  /** The path of Temporal's command line program. */
  temporal(): Promise<string>;
}
