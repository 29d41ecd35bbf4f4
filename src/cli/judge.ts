import { check } from './check.js';
import { printable, type Terminal } from './output/terminal.js';
import { contextFor, type SettingFlags } from '../run/withProject.js';

export async function checkCommand(
  terminal: Terminal,
  goal: string,
  reply: string,
  flags: SettingFlags & { declaration?: string },
): Promise<number> {
  const { exitCode, message } = await check(goal, reply, flags, contextFor(terminal, flags));
  terminal.print(`${printable(message)}\n`);
  return exitCode;
}
