import type { Settings } from '../core/settings.js';
import { openProject, type Project } from '../project/project.js';
import { createContext, type Context } from '../run/context.js';
import type { Terminal } from './output/terminal.js';

/** The flags that stand for settings, as the command line gives them. */
export interface SettingFlags extends Partial<Record<Extract<keyof Settings, 'provider' | 'budget' | 'jobs'>, string>> {
  sandbox?: boolean;
}

export function contextFor({ env, report }: Terminal, { provider, budget, jobs, sandbox }: SettingFlags): Context {
  const flags = Object.entries({ provider, budget, jobs, sandbox: sandbox === false ? '0' : undefined });
  return createContext(env, report, Object.fromEntries(flags.filter(([, value]) => value !== undefined)));
}

export async function withProject<T>(
  terminal: Terminal,
  path: string,
  flags: SettingFlags,
  command: (project: Project, context: Context) => Promise<T>,
): Promise<T> {
  const context = contextFor(terminal, flags);
  const project = await openProject(path, context);
  try {
    return await command(project, context);
  } finally {
    await project.close();
  }
}
