import { BoardLost } from '../board/database/damage.js';
import { lossOf } from '../board/database/sqlite.js';
import type { Settings } from '../core/settings/index.js';
import { openProject, type Project } from '../project/project.js';
import { findRoot } from '../lake/root.js';
import { explainFullDisk } from '../tools/diskSpace.js';
import { createContext, writtenFolders, type Context } from './context.js';

/** A command's terminal, or a program that uses the API. */
export type Caller = Pick<Context, 'env' | 'report'>;

/** The flags that stand for settings, as the command line gives them. */
export interface SettingFlags extends Partial<Record<Extract<keyof Settings, 'provider' | 'budget' | 'jobs'>, string>> {
  sandbox?: boolean;
}

export function contextFor({ env, report }: Caller, { provider, budget, jobs, sandbox }: SettingFlags): Context {
  const flags = Object.entries({ provider, budget, jobs, sandbox: sandbox === false ? '0' : undefined });
  return createContext(env, report, Object.fromEntries(flags.filter(([, value]) => value !== undefined)));
}

/** A board that is lost more often than this is on a failing disk. */
const MAX_REBUILDS = 3;

export async function withProject<T>(
  caller: Caller,
  path: string,
  flags: SettingFlags,
  command: (project: Project, context: Context) => Promise<T>,
): Promise<T> {
  const context = contextFor(caller, flags);
  for (let rebuilds = 0; ; rebuilds++) {
    let project: Project | undefined;
    try {
      project = await openProject(path, context);
      return await command(project, context);
    } catch (error) {
      // Every command can be repeated, and opening the project rebuilds a lost board.
      const loss = error instanceof BoardLost ? error : project && lossOf(project.board);
      if (!loss || rebuilds === MAX_REBUILDS)
        throw explainFullDisk(error, writtenFolders(context, project?.root ?? (await findRoot(path))));
      context.report(loss.message);
    } finally {
      await project?.close();
    }
  }
}
