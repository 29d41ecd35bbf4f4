import type { Environment, Settings } from './core/settings/index.js';
import { readResults, type Results } from './report/goals.js';
import { joinReports, projectsAt, type Projects } from './run/projects.js';
import type { RunOptions as WorkOptions, RunReport } from './run/run.js';
import { runProjects } from './run/runProjects.js';
import type { SettingFlags } from './run/withProject.js';

export type { Outcome } from './board/schema.js';
export { InfrastructureError, UsageError } from './core/errors.js';
export type { GoalResult, Results } from './report/goals.js';
export type { GoalReport } from './run/report.js';
export type { RunReport };

export interface Options {
  /** The whole environment, where settings, keys and `PATH` are read. By default, the process's. */
  env?: Environment;
  /** Takes each line of progress and each warning. By default they are dropped. */
  onMessage?: (line: string) => void;
}

export interface RunOptions
  extends
    Options,
    Partial<Omit<WorkOptions, 'watch'>>,
    Partial<Pick<Settings, 'provider' | 'budget' | 'jobs' | 'sandbox'>> {}

function projectsFor(
  path: string,
  { env = process.env, onMessage = () => {} }: Options,
  flags: SettingFlags = {},
): Promise<Projects> {
  return projectsAt({ env, report: onMessage }, path, flags);
}

/**
 * Proves goals until nothing is left to try, as `unsorry run` does. Once `signal` fires it rejects with that signal's
 * reason; what was found is kept, and the next run resumes.
 */
export async function run(path: string, options: RunOptions = {}): Promise<RunReport> {
  const { provider, budget, jobs, sandbox, write, allowConditional, goals, once } = options;
  const { signal = new AbortController().signal } = options;
  signal.throwIfAborted();
  const flags = { provider, sandbox, budget: budget?.toString(), jobs: jobs?.toString() };
  const projects = await projectsFor(path, options, flags);
  return runProjects(projects, { write, allowConditional, goals, once, signal }).finally(() => signal.throwIfAborted());
}

/** Each goal's outcome, statement and proof, as they stand. It needs no Temporal, and Lean only for changed files. */
export async function results(path: string, options: Options = {}): Promise<Results> {
  const found = await (
    await projectsFor(path, options)
  ).each(async (project) => {
    await project.layout.sync();
    return readResults(project);
  });
  return joinReports(found.results, found.errors);
}
