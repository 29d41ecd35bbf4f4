import { execa } from 'execa';
import { formatPatch } from '../layout/changes/index.js';
import type { Project } from '../project/project.js';
import { shownPath } from '../run/report.js';
import { settle, write } from '../run/write.js';
import { EXIT } from './exit.js';
import { plural, type Terminal } from './output/terminal.js';
import { withProject, type SettingFlags } from '../run/withProject.js';

export interface ChangeFlags extends SettingFlags {
  allowConditional?: boolean;
}

/** Inside a repository, `git apply` reads paths from the top of it. */
async function pathInRepository(root: string): Promise<string> {
  const { stdout, failed } = await execa('git', ['rev-parse', '--show-prefix'], { cwd: root, reject: false });
  return failed ? '' : stdout;
}

function nothing({ remote }: Project): string {
  return `There is nothing to apply.${remote ? ' Results land on the remote, and `git pull` brings them.' : ''}`;
}

export function diffCommand(terminal: Terminal, path: string, flags: ChangeFlags): Promise<number> {
  return withProject(terminal, path, flags, async (project, context) => {
    const { changes, unchecked } = await settle(context, project, flags.allowConditional ?? false);
    if (changes.length === 0) terminal.report(nothing(project));
    else terminal.print(formatPatch(changes, { prefix: await pathInRepository(project.root) }));
    return unchecked.length > 0 ? EXIT.infrastructure : EXIT.done;
  });
}

export function applyCommand(terminal: Terminal, path: string, flags: ChangeFlags): Promise<number> {
  return withProject(terminal, path, flags, async (project, context) => {
    const { allowConditional = false } = flags;
    const { changes, unchecked } = await settle(context, project, allowConditional);
    const written = await write(context, project, changes, allowConditional);
    terminal.print(written.map((file) => `${shownPath(project, file)}\n`).join(''));
    terminal.report(written.length === 0 ? nothing(project) : `Wrote ${plural(written.length, 'file')}.`);
    return unchecked.length > 0 ? EXIT.infrastructure : EXIT.done;
  });
}
