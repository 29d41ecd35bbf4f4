import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { UsageError } from '../../core/errors.js';
import { addGoals } from '../../queue/add.js';
import { initQueue, isQueue } from '../../queue/init.js';
import { findRoot } from '../../lake/root.js';
import { assertRoom } from '../../tools/diskSpace.js';
import { EXIT } from '../process.js';
import { printable, type Terminal } from '../output/terminal.js';
import { createContext, type SettingFlags } from '../../run/context.js';
import { withProject } from '../../run/projects.js';

export async function initCommand(terminal: Terminal, path: string): Promise<number> {
  const root = resolve(path);
  const toolchain = await createContext(terminal).tools.toolchain(existsSync(root) ? root : process.cwd());
  assertRoom(root);
  const written = initQueue(root, toolchain);
  terminal.report(
    `${path} ${written.length > 0 ? 'is now' : 'was already'} a queue. \`unsorry add FILE.lean\` puts goals in it.`,
  );
  return EXIT.done;
}

export async function addCommand(terminal: Terminal, file: string, path: string, flags: SettingFlags): Promise<number> {
  if (!isQueue(await findRoot(path))) throw new UsageError(`${path} is not a queue. Run \`unsorry init\` there first.`);
  return withProject(terminal, path, flags, async ({ root, workspace, gate }) => {
    const outcomes = await addGoals({ root, file, workspace, gate });
    for (const added of outcomes) {
      const detail = added.kind === 'skipped' ? `${added.declaration}: ${added.reason}` : added.goal;
      terminal.print(`${added.kind.padEnd(8)} ${printable(detail)}\n`);
    }
    return outcomes.some((added) => added.kind === 'skipped') ? EXIT.unfinished : EXIT.done;
  });
}
