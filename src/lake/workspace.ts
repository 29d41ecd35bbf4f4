import type { LeanFile } from '../core/goal/workpiece.js';
import type { Report } from '../tools/host.js';
import type { Tools } from '../tools/tools.js';

export interface WorkspaceOptions {
  root: string;
  /** The only folder that is written to. */
  stateDir: string;
  tools: Tools;
  /** How many modules are compiled at once. */
  jobs: number;
  /** Its Lean and its lakefile are run only in the sandbox. */
  untrusted: boolean;
  report: Report;
}

/** One version of the project's Lean sources. */
export interface Sources {
  /** What to call this version in an error, such as `base` or `proved`. */
  name: string;
  /** Normalised text, by path from the project's root. */
  texts: ReadonlyMap<string, string>;
}

/** An import of the file does not compile, or is part of a cycle. The message has Lean's error. */
export class BrokenImport extends Error {
  override readonly name = 'BrokenImport';
}

/** A Lake project or a plain folder of Lean files, as its own build would see it. */
export interface Workspace {
  /** The paths of the project's own Lean sources, without dependencies or lakefiles. Starts no process. */
  listSources(): Promise<string[]>;
  /**
   * Changes when the lakefile, the manifest, the toolchain file or a dependency's source does. A look at a large
   * dependency is good for a few seconds at most or, with `recent`, for minutes.
   */
  configurationStamp(recent?: boolean): Promise<string>;
  /** For each source, the project's own sources that it imports directly. */
  importGraph(sources: Sources): Promise<Map<string, string[]>>;
  /** Builds what the file imports, once, outside the user's folders. Throws `BrokenImport`. */
  prepare(sources: Sources, path: string): Promise<LeanFile>;
}
