import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readSettings, type Environment, type Settings } from '../core/settings/index.js';
import { defaultJobs } from '../lean/memory.js';
import { STATE_FOLDER } from '../project/state.js';
import { findTools } from '../tools/find.js';
import type { Tools } from '../tools/tools.js';

/** What a command is given at start-up. Nothing later reads the process's environment. */
export interface Context {
  env: Environment;
  settings: Settings;
  jobs: number;
  tools: Tools;
  /** Tells the user of progress, a line at a time. */
  report(line: string): void;
}

export function createContext(
  env: Environment,
  report: Context['report'],
  flags: Parameters<typeof readSettings>[1] = {},
): Context {
  const settings = readSettings(env, flags);
  // Loading the logger would slow down the commands that log nothing.
  const log = settings.logLevel === 'debug' && import('./logger.js').then((m) => m.createLogger({ env, settings }));
  const debug: Tools['debug'] = (message, fields) => void (log && log.then((one) => one.debug(fields, message)));
  const tools = findTools({ env, sandbox: settings.sandbox, report, debug });
  return { env, settings, jobs: settings.jobs ?? defaultJobs(), tools, report };
}

/** Where a command writes, the state folder first. Any of them may be on a disk of its own. */
export function writtenFolders({ tools }: Context, root: string): string[] {
  return [join(root, STATE_FOLDER), root, tools.cache, tmpdir()];
}
