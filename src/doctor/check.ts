import { messageOf } from '../core/errors.js';
import type { Context } from '../run/context.js';
import { NotInstalled, type Host } from '../tools/host.js';
import { run } from '../tools/run.js';

/** A `note` is worth knowing and stops no work. The message of a `fault` ends with its remedy. */
export interface CheckResult {
  status: 'ok' | 'note' | 'fault';
  message: string;
}

/** Its `tools` find programs as a run would, but never install one. */
export interface CheckContext extends Context, Host {
  root: string;
  isQueue: boolean;
}

/** An error that a check throws is reported as a fault, so it must name the remedy too. */
export type Check = (context: CheckContext) => Promise<CheckResult>;

export const ok = (message: string): CheckResult => ({ status: 'ok', message });
export const note = (message: string): CheckResult => ({ status: 'note', message });
export const fault = (...lines: string[]): CheckResult => ({ status: 'fault', message: lines.join('\n') });

/** For `catch`: throws the error again, between a statement of the problem and its remedy. */
export const failWith =
  (problem: string, remedy: string) =>
  (cause: unknown): never => {
    throw new Error(`${problem} (${messageOf(cause)}).\n${remedy}`, { cause });
  };

/** For `catch`: gives nothing for a tool that a run would have to install first. */
export function ifNotInstalled(error: unknown): undefined {
  if (!(error instanceof NotInstalled)) throw error;
}

/** How long a service has to answer. */
export const SERVICE_MS = 5000;
const PROGRAM_SECONDS = 30;

/** Shows that a program starts. */
export function versionOf(file: string, env: Host['env'], remedy: string): Promise<string> {
  const output = run({ file, args: ['--version'], env }, PROGRAM_SECONDS);
  return output.then((text) => text.trim(), failWith(`${file} does not run`, remedy));
}
