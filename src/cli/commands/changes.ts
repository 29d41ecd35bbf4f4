import { realpath } from 'node:fs/promises';
import { relative } from 'node:path';
import type { Environment } from '../../core/settings/index.js';
import { askGit } from '../../git/run.js';
import { formatPatch } from '../../layout/patch.js';
import type { Project } from '../../project/project.js';
import { shownPath } from '../../run/report.js';
import { pendingChanges, writeChanges } from '../../run/write.js';
import { isWithin } from '../../tools/files.js';
import { EXIT } from '../process.js';
import { plural, type Terminal } from '../output/terminal.js';
import { projectsAt } from '../../run/projects.js';
import type { Context, SettingFlags } from '../../run/context.js';

export interface ChangeFlags extends SettingFlags {
  allowConditional?: boolean;
}

/** Inside a repository, `git apply` reads paths from the top of it. Outside one, they start at the folder that was named. */
async function patchPrefix({ root }: Project, path: string, env: Environment): Promise<string> {
  const named = await realpath(path);
  const below = named !== root && isWithin(named, root) ? `${relative(named, root)}/` : '';
  const printed = await askGit(['rev-parse', '--show-prefix'], { cwd: below ? named : root, env });
  return (printed?.replace(/\n$/, '') ?? '') + below;
}

/** Runs a command in each project at the path, and gives the worst exit code. */
async function inProjects(
  terminal: Terminal,
  path: string,
  flags: ChangeFlags,
  command: (project: Project, context: Context) => Promise<number>,
): Promise<number> {
  const { results, errors } = await (await projectsAt(terminal, path, flags)).each(command);
  for (const { file, message } of errors) terminal.report(`unsorry: ${file}: ${message}`);
  return Math.max(...results, errors.length > 0 ? EXIT.usage : EXIT.done);
}

function nothing({ remote }: Project): string {
  return `There is nothing to apply.${remote ? ' Results land on the remote, and `git pull` brings them.' : ''}`;
}

export function diffCommand(terminal: Terminal, path: string, flags: ChangeFlags): Promise<number> {
  return inProjects(terminal, path, flags, async (project, context) => {
    const { changes, unchecked } = await pendingChanges(context, project, flags.allowConditional ?? false);
    if (changes.length === 0) terminal.report(nothing(project));
    else terminal.print(formatPatch(changes, { prefix: await patchPrefix(project, path, context.env) }));
    return unchecked.length > 0 ? EXIT.infrastructure : EXIT.done;
  });
}

export function applyCommand(terminal: Terminal, path: string, flags: ChangeFlags): Promise<number> {
  return inProjects(terminal, path, flags, async (project, context) => {
    const { allowConditional = false } = flags;
    const { changes, unchecked } = await pendingChanges(context, project, allowConditional);
    const written = await writeChanges(context, project, changes, allowConditional);
    terminal.print(written.map((file) => `${shownPath(project, file)}\n`).join(''));
    terminal.report(written.length === 0 ? nothing(project) : `Wrote ${plural(written.length, 'file')}.`);
    return unchecked.length > 0 ? EXIT.infrastructure : EXIT.done;
  });
}
