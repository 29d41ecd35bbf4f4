import type { Context } from '../run/context.js';
import { NotInstalled, type Host } from '../tools/host.js';
import { run } from '../tools/run.js';

/** A `note` is worth knowing and stops no work. The message of a `fault` ends with its remedy. */
export interface Finding {
  status: 'ok' | 'note' | 'fault';
  message: string;
}

/** Its tools are looked for as a run's are, and never installed. */
export interface Patient extends Context, Host {
  root: string;
  isQueue: boolean;
}

/** An error that it throws is a fault, so it must name the remedy too. */
export type Examine = (patient: Patient) => Promise<Finding>;

export const ok = (message: string): Finding => ({ status: 'ok', message });
export const note = (message: string): Finding => ({ status: 'note', message });
export const fault = (problem: string, remedy: string): Finding => ({
  status: 'fault',
  message: `${problem}\n${remedy}`,
});

/** Nothing where a run would first install the tool. */
export function present<T>(tool: Promise<T>): Promise<T | undefined> {
  return tool.catch((error: unknown) => {
    if (error instanceof NotInstalled) return undefined;
    throw error;
  });
}

/** How long a service, and a program, has to answer. */
export const SERVICE_MS = 5000;
const PROGRAM_MS = 30_000;

/** Shows that a program starts. */
export async function versionOf(file: string, env: Host['env'], remedy: string): Promise<string> {
  try {
    return (await run({ file, args: ['--version'], env }, AbortSignal.timeout(PROGRAM_MS))).trim();
  } catch (cause) {
    throw new Error(`${file} does not run: ${(cause as Error).message}\n${remedy}`, { cause });
  }
}
