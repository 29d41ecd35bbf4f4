import { sweepByHand } from '../../run/sweeps.js';
import { EXIT } from '../process.js';
import { printable, type Terminal } from '../output/terminal.js';
import type { SettingFlags } from '../../run/context.js';
import { withProject } from '../../run/projects.js';

export function sweepCommand(
  terminal: Terminal,
  path: string,
  flags: SettingFlags & { dryRun?: boolean; json?: boolean },
): Promise<number> {
  return withProject(terminal, path, flags, async (project, context) => {
    await project.layout.sync();
    const result = await sweepByHand(context, project, flags.dryRun ?? false);
    const lines = result.entries.map(({ stage, goal, words }) => `${goal ?? '-'}  ${stage}: ${words}\n`);
    terminal.print(flags.json ? `${JSON.stringify(result)}\n` : printable(`${lines.join('')}${result.summary}\n`));
    return result.entries.some(({ outcome }) => outcome === 'failed') ? EXIT.infrastructure : EXIT.done;
  });
}
