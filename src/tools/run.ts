import type { Command } from './tether.js';
import { withAwakeTimeout } from './timers.js';

export interface Ended {
  /** Absent when a signal ended it. */
  exitCode: number | undefined;
  signal: string | undefined;
  /** It was killed at its deadline. */
  late: boolean;
  stdout: string;
  /** Standard output, and then standard error. */
  output: string;
}

export const lastLines = (output: string): string => output.split('\n').slice(-12).join('\n');

/** Runs a command until it ends, or until this process has been awake for `seconds`. It never rejects. */
export async function runToEnd(command: Command, seconds = Infinity, input = ''): Promise<Ended> {
  // Loaded here, since most commands start no program.
  const { tether } = await import('./tether.js');
  const start = async (deadline?: AbortSignal): Promise<Ended> => {
    const { exitCode, signal, stdout, stderr } = await tether(command, { input, signal: deadline });
    const late = deadline?.aborted ?? false;
    return { exitCode, signal, late, stdout: String(stdout), output: `${stdout}\n${stderr}`.trim() };
  };
  return seconds === Infinity ? start() : withAwakeTimeout(seconds * 1000, start);
}

/** Gives the command's standard output. If it fails, throws with the last lines of its output. */
export async function run(command: Command, seconds?: number): Promise<string> {
  const { exitCode, signal, stdout, output } = await runToEnd(command, seconds);
  if (exitCode === 0) return stdout;
  throw new Error(lastLines(output) || `${command.file} ended with ${signal ?? exitCode}`);
}
