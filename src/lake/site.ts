import type { Report } from '../tools/host.js';
import type { Tools } from '../tools/tools.js';

/** Where a workspace is, and what it works with. */
export interface Site {
  root: string;
  /** The only folder that is written to. */
  stateDir: string;
  tools: Tools;
  /** How many modules are compiled at once. */
  jobs: number;
  /** Its Lean, a `lakefile.lean` included, is elaborated only in the sandbox. */
  untrusted: boolean;
  report: Report;
}
