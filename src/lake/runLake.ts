import { lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { InfrastructureError, UsageError } from '../core/errors.js';
import type { Toolchain } from '../core/goal/workpiece.js';
import { assertRoom } from '../tools/diskSpace.js';
import { lastLines, runToEnd } from '../tools/run.js';
import type { Command } from '../tools/tether.js';
import { lakefileIn } from './root.js';
import type { WorkspaceOptions } from './workspace.js';

const DEADLINE_MINUTES = 15;
/** Lake's exit code when something is out of date and it may not build. */
const NEEDS_BUILD = 3;

/** Runs Lake in a folder of the swarm's own. Someone else's lakefile is sandboxed, and may write only there. */
export async function runLake(
  { tools, root, untrusted }: WorkspaceOptions,
  toolchain: Toolchain,
  cwd: string,
  args: string[],
  { readable = [], withRealPaths }: { readable?: string[]; withRealPaths: (text: string) => string },
): Promise<void> {
  const env = { ...tools.leanEnv(toolchain), LAKE_NO_CACHE: 'true', LAKE_CACHE_DIR: join(cwd, '.cache') };
  let command: Command = { file: join(toolchain.prefix, 'bin/lake'), args, cwd, env };
  if (untrusted)
    command = (await tools.sandbox())(command, { readable: [toolchain.prefix, ...readable], writable: [cwd] });
  const { exitCode, late, output } = await runToEnd(command, DEADLINE_MINUTES * 60);
  assertRoom(cwd);
  if (exitCode === 0 || exitCode === NEEDS_BUILD) return;
  if (exitCode === undefined || exitCode > 128) {
    const why = late ? `gave no answer in ${DEADLINE_MINUTES} minutes` : 'was stopped';
    throw new InfrastructureError(`Lake ${why} while it read ${root}.`);
  }
  const said = withRealPaths(lastLines(output));
  throw new UsageError(
    `Lake cannot load ${join(root, lakefileIn(root)!)}:\n${said}\nMend it until \`lake build\` starts.`,
  );
}

/** A file that Lake wrote. Sandboxed code could have left a link to one that it may not read. */
export function readOutput(path: string): string {
  return lstatSync(path).isFile() ? readFileSync(path, 'utf8') : '';
}
