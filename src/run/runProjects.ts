import { join } from 'node:path';
import { eventsAfter, lastEventId } from '../board/history/events.js';
import { TACTICS } from '../core/cycle/ladder.js';
import { UsageError } from '../core/errors.js';
import type { Project } from '../project/project.js';
import { readModelSettings } from '../provers/model/settings.js';
import type { Context } from './context.js';
import { goalsCalled, namedGoals } from './names.js';
import { addCounts, joinReports, type Projects } from './projects.js';
import { run, type RunOptions, type RunReport } from './run.js';

/** A project's entry in `Projects.paths`. */
export const pathOf = ({ root, scope }: Project): string => join(root, scope);

/** For each project, the names that are of its goals. Nothing when there is no need to tell projects apart. */
export async function goalsByProject(
  projects: Projects,
  names: string[] = [],
): Promise<Map<string, string[]> | undefined> {
  if (projects.paths.length === 1 || names.length === 0) return undefined;
  const { results, errors } = await projects.each(async (project) => {
    await project.layout.sync();
    const goals = await namedGoals(project);
    return [pathOf(project), names.filter((name) => goalsCalled(goals, name).length > 0)] as const;
  });
  for (const name of names) {
    const holders = results.filter(([, own]) => own.includes(name)).map(([path]) => path);
    if (holders.length > 1)
      throw new UsageError(`Several projects have a goal "${name}". Name one of these: ${holders.join(', ')}.`);
    const causes = errors.map(({ message }) => `\n${message}`).join('');
    if (holders.length === 0)
      throw new UsageError(`There is no goal "${name}". \`unsorry status --json\` lists them.${causes}`);
  }
  return new Map(results.filter(([, own]) => own.length > 0));
}

/** One command has one cap on tokens, however many projects it works on. */
function withCapLeft(context: Context, earlier: RunReport[]): Context {
  const spent = earlier.reduce((sum, { usage }) => sum + (usage ? usage.input + usage.output : 0), 0);
  const { env, settings } = context;
  if (spent === 0 || settings.provider === TACTICS) return context;
  const left = Math.max(0, readModelSettings(settings.provider, env).caps.session - spent);
  return { ...context, env: { ...env, UNSORRY_RUN_TOKENS: String(left) } };
}

/** Runs each project in turn. `show` is called as one starts, and gives what to call when it has ended. */
export async function runProjects(
  projects: Projects,
  options: RunOptions,
  show?: (project: Project) => Promise<() => Promise<void>>,
): Promise<RunReport> {
  if (options.watch && projects.paths.length > 1 && !projects.paths.includes(projects.named)) {
    throw new UsageError(`--watch follows one project. Name one of these: ${projects.paths.join(', ')}.`);
  }
  const named = await goalsByProject(projects, options.goals);
  const reports: RunReport[] = [];
  let isOver = false;
  const { errors } = await projects.each(
    async (project, context) => {
      const before = await lastEventId(project.board);
      const goals = named?.get(pathOf(project)) ?? options.goals;
      const stopShowing = await show?.(project);
      const report = await run(withCapLeft(context, reports), project, { ...options, goals }).finally(stopShowing);
      reports.push(report);
      const hadItsCycle =
        options.once && (await eventsAfter(project.board, before)).some(({ type }) => type === 'task:claimed');
      isOver = hadItsCycle || report.ended !== 'finished';
    },
    (path) =>
      options.watch && projects.paths.length > 1 ? path === projects.named : !isOver && (named?.has(path) ?? true),
  );
  const usage = reports.flatMap((report) => report.usage ?? []);
  return {
    ...joinReports(reports, errors),
    ended: reports.at(-1)!.ended,
    faults: reports.flatMap(({ faults }) => faults),
    named: reports.flatMap((report) => report.named),
    pending: reports.flatMap(({ pending }) => pending),
    written: reports.flatMap(({ written }) => written),
    ...(usage.length > 0 && { usage: addCounts(usage) }),
  };
}
