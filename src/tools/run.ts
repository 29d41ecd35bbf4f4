import type { Command } from './tether.js';

/** Gives the command's standard output. If it fails, throws with the last lines of its output. */
export async function run(command: Command, stop?: AbortSignal): Promise<string> {
  const { tether } = await import('./tether.js');
  const { failed, stdout, stderr, exitCode, signal } = await tether(command, { input: '', signal: stop });
  if (!failed) return String(stdout);
  const output = `${stdout}\n${stderr}`.trim().split('\n').slice(-12).join('\n');
  throw new Error(output || `${command.file} ended with ${signal ?? exitCode}`);
}
