import type { Command } from './tether.js';

/** Gives the command's output, or throws with the end of what it said. */
export async function run(command: Command, stop?: AbortSignal): Promise<string> {
  const { tether } = await import('./tether.js');
  const { failed, stdout, stderr, exitCode, signal } = await tether(command, { input: '', signal: stop });
  if (!failed) return String(stdout);
  const said = `${stdout}\n${stderr}`.trim().split('\n').slice(-12).join('\n');
  throw new Error(said || `${command.file} ended with ${signal ?? exitCode}`);
}
