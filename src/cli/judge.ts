import { tmpdir } from 'node:os';
import { explainFullDisk } from '../tools/diskSpace.js';
import { check } from './check.js';
import { printable, type Terminal } from './output/terminal.js';
import { contextFor, type SettingFlags } from '../run/withProject.js';

export async function checkCommand(
  terminal: Terminal,
  goal: string,
  reply: string,
  flags: SettingFlags & { declaration?: string },
): Promise<number> {
  const context = contextFor(terminal, flags);
  const { exitCode, message } = await check(goal, reply, flags, context).catch((error: unknown) => {
    throw explainFullDisk(error, [tmpdir(), context.tools.cache]);
  });
  terminal.print(`${printable(message)}\n`);
  return exitCode;
}
