import { availableParallelism, totalmem } from 'node:os';
import { readSettings, type Environment, type Settings } from '../core/settings/index.js';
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

/** A job is a search process and the gate's two. They share their imports' pages, and grow by about this much. */
const MEMORY_PER_JOB = 3 * 2 ** 30;

function defaultJobs(): number {
  const memory = Math.min(totalmem(), process.constrainedMemory() || Infinity);
  return Math.max(1, Math.min(availableParallelism(), Math.floor(memory / MEMORY_PER_JOB)));
}

export function createContext(
  env: Environment,
  report: Context['report'],
  flags: Parameters<typeof readSettings>[1] = {},
): Context {
  const settings = readSettings(env, flags);
  const tools = findTools({ env, sandbox: settings.sandbox, report });
  return { env, settings, jobs: settings.jobs ?? defaultJobs(), tools, report };
}
