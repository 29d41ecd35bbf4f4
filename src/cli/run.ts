import { candidates, type PoolQuery } from '../board/goals/selection.js';
import type { Pool } from '../core/cycle/affinity.js';
import type { Project } from '../project/project.js';
import type { Context } from '../run/context.js';
import { resolveGoal } from '../run/names.js';
import { buildReport } from '../run/report.js';
import { run, type RunReport } from '../run/run.js';
import { EXIT } from './exit.js';
import { keepHeapLevel } from './heap.js';
import { onInterrupt } from './interrupt.js';
import { showProgress } from './output/progress.js';
import { goalsOfRun, summary } from './output/summary.js';
import { coloursFor, plural, type Terminal } from './output/terminal.js';
import { withProject, type SettingFlags } from '../run/withProject.js';

export interface RunFlags extends SettingFlags {
  write?: boolean;
  allowConditional?: boolean;
  json?: boolean;
  goal?: string[];
  once?: boolean;
  dryRun?: boolean;
  watch?: boolean;
}

async function dryRun(terminal: Terminal, project: Project, { settings }: Context, flags: RunFlags): Promise<number> {
  await project.layout.sync();
  const query = { scope: project.scope, withHandled: true };
  const named = await Promise.all((flags.goal ?? []).map((name) => resolveGoal(project, name)));
  const pool = (name: Pool, more: Partial<PoolQuery>): Promise<string[]> =>
    candidates(project.board, name, { ...query, ...more });
  const among = named.length > 0 ? named : undefined;
  // Naming a goal overrides the viability floor.
  const [claim] = [...(await pool('viable', { among, limit: 1 })), ...(among ? await pool('parked', { among }) : [])];
  const parked = claim === undefined ? await pool('parked', { among }) : [];
  if (flags.json) {
    terminal.print(`${JSON.stringify({ ...(await buildReport(project)), wouldClaim: claim ?? null, parked })}\n`);
  } else if (claim !== undefined) {
    terminal.print(`Would claim ${claim}\n`);
  } else if (parked.length === 0) {
    terminal.print('Nothing is left to try.\n');
  } else {
    const plan = settings.recovery ? 'Would recover, in this order' : 'Recovery is off, so these stay parked';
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

export function runCommand(terminal: Terminal, path: string, flags: RunFlags): Promise<number> {
  const colours = coloursFor(process.stdout, terminal.env);
  const show = (report: RunReport): void =>
    terminal.print(flags.json ? `${JSON.stringify(report)}\n` : summary(report, colours));
  const atRest = (report: RunReport): void => {
    show(report);
    terminal.report('Watching for saved files. Ctrl-C stops.');
  };
  return withProject(terminal, path, flags, async (project, context) => {
    if (flags.dryRun) return dryRun(terminal, project, context, flags);
    keepHeapLevel();
    const signal = onInterrupt(terminal, 'Stopping. The next run resumes from here.');
    const stopProgress = await showProgress(terminal, project);
    const options = { ...flags, goals: flags.goal, watch: flags.watch ? atRest : undefined, signal };
    const report = await run(context, project, options)
      .catch((error: unknown) => (signal.aborted ? undefined : Promise.reject(error)))
      .finally(stopProgress);
    if (!report) return EXIT.interrupted;
    if (!flags.watch || !signal.aborted) show(report);
    for (const reason of new Set(report.faults.map((fault) => fault.reason))) terminal.report(`unsorry: ${reason}`);
    if (report.faults.length > 0) terminal.report('No goal was blamed for that. Run again to resume.');
    return exitCode(report);
  });
}
