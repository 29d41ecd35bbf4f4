import { candidates, type PoolQuery } from '../../board/goals/selection.js';
import type { Pool } from '../../core/cycle/affinity.js';
import type { Project } from '../../project/project.js';
import { resolveGoal } from '../../run/names.js';
import { buildReport } from '../../run/report.js';
import { joinReports, projectsAt, type Projects } from '../../run/projects.js';
import type { RunReport } from '../../run/run.js';
import { goalsByProject, pathOf, runProjects } from '../../run/runProjects.js';
import { EXIT, limitHeapGrowth, onInterrupt } from '../process.js';
import { showProgress } from '../output/progress.js';
import { goalsOfRun, summary } from '../output/summary.js';
import { coloursFor, plural, type Terminal } from '../output/terminal.js';
import type { SettingFlags } from '../../run/context.js';

export interface RunFlags extends SettingFlags {
  write?: boolean;
  allowConditional?: boolean;
  json?: boolean;
  goal?: string[];
  once?: boolean;
  dryRun?: boolean;
  watch?: boolean;
}

async function wouldClaim(
  project: Project,
  goals: string[] = [],
): Promise<{ claim: string | undefined; parked: string[] }> {
  await project.layout.sync();
  const query = { scope: project.scope, withHandled: true };
  const named = await Promise.all(goals.map((name) => resolveGoal(project, name)));
  const pool = (name: Pool, more: Partial<PoolQuery>): Promise<string[]> =>
    candidates(project.board, name, { ...query, ...more });
  const among = named.length > 0 ? named : undefined;
  // Naming a goal overrides the viability floor.
  const [claim] = [...(await pool('viable', { among, limit: 1 })), ...(among ? await pool('parked', { among }) : [])];
  return { claim, parked: claim === undefined ? await pool('parked', { among }) : [] };
}

async function dryRun(terminal: Terminal, projects: Projects, flags: RunFlags): Promise<number> {
  const named = await goalsByProject(projects, flags.goal);
  const { results, errors } = await projects.each(
    async (project, { settings }) => ({
      ...(await wouldClaim(project, named?.get(pathOf(project)) ?? flags.goal)),
      ...(await buildReport(project, flags.json ? undefined : [])),
      recovery: settings.recovery,
    }),
    (path) => named?.has(path) ?? true,
  );
  const claim = results.find((one) => one.claim !== undefined)?.claim;
  const parked = claim === undefined ? results.flatMap((one) => one.parked) : [];
  for (const { file, message } of errors) terminal.report(`unsorry: ${file}: ${message}`);
  if (flags.json) {
    terminal.print(`${JSON.stringify({ ...joinReports(results, errors), wouldClaim: claim ?? null, parked })}\n`);
  } else if (claim !== undefined) {
    terminal.print(`Would claim ${claim}\n`);
  } else if (parked.length === 0) {
    terminal.print('Nothing is left to try.\n');
  } else {
    const plan = results[0]!.recovery ? 'Would recover, in this order' : 'Recovery is off, so these stay parked';
    terminal.print(`No goal is viable. ${plan} (${plural(parked.length, 'goal')}):\n${parked.join('\n')}\n`);
  }
  return EXIT.done;
}

function exitCode(report: RunReport): number {
  if (report.ended === 'interrupted') return EXIT.interrupted;
  if (report.faults.length > 0) return EXIT.infrastructure;
  const goals = goalsOfRun(report);
  const settled = goals.every(
    (goal) => goal.outcome === 'proved' || (goal.outcome === 'skipped' && report.named.length === 0),
  );
  return settled && (report.errors.length === 0 || report.named.length > 0) ? EXIT.done : EXIT.unfinished;
}

export async function runCommand(terminal: Terminal, path: string, flags: RunFlags): Promise<number> {
  const colours = coloursFor(process.stdout, terminal.env);
  const show = (report: RunReport): void =>
    terminal.print(flags.json ? `${JSON.stringify(report)}\n` : summary(report, colours));
  const onIdle = (report: RunReport): void => {
    show(report);
    terminal.report('Watching for saved files. Ctrl-C stops.');
  };
  const projects = await projectsAt(terminal, path, flags);
  if (flags.dryRun) return dryRun(terminal, projects, flags);
  limitHeapGrowth();
  const signal = onInterrupt(terminal, 'Stopping. The next run resumes from here.');
  const options = { ...flags, goals: flags.goal, watch: flags.watch ? onIdle : undefined, signal };
  const report = await runProjects(projects, options, (project) => showProgress(terminal, project)).catch(
    (error: unknown) => (signal.aborted ? undefined : Promise.reject(error)),
  );
  if (!report) return EXIT.interrupted;
  if (!flags.watch || !signal.aborted) show(report);
  for (const reason of new Set(report.faults.map((fault) => fault.reason))) terminal.report(`unsorry: ${reason}`);
  if (report.faults.length > 0) terminal.report('No goal was blamed for that. Run again to resume.');
  return exitCode(report);
}
