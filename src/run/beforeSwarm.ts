import { hasTacticsAlone } from '../activities/budget.js';
import { cheapCandidates } from '../board/goals/cheapPass.js';
import { countGoals } from '../board/goals/overview.js';
import { liveWorkers } from '../board/tasks/workers.js';
import { cheapRung } from '../core/cycle/ladder.js';
import { isHole, tokenize } from '../core/leanText/tokens.js';
import { manifestPackages } from '../lake/dependencies.js';
import type { DueFiles } from '../layout/layout.js';
import type { Project } from '../project/project.js';
import type { Context } from './context.js';
import { MOST_GOALS } from './handOver.js';
import { changesOf, reportAsItStands, type RunOptions, type RunReport } from './rounds.js';
import { workLeft } from './searched.js';
import { pendingChanges } from './write.js';

interface Start {
  /** Ends when the project's files have been read. */
  reading: Promise<RunOptions>;
  due: Promise<DueFiles>;
  signal: AbortSignal;
}

/** Whoever names a server, starts workers or asks to see the workings is to find the cycles there. */
async function mayGoWithout(context: Context, project: Project, { watch, once }: RunOptions): Promise<boolean> {
  if (watch || once || context.untrusted || context.verbose || context.env.TEMPORAL_ADDRESS) return false;
  if (!hasTacticsAlone({ ...context, project }) || !cheapRung(context.settings.budget)) return false;
  if ((await liveWorkers(project.board, context.settings.leaseSeconds)).length > 0) return false;
  return (await manifestPackages(project.root).catch(() => [])).length > 0;
}

/** A guess from the text, since Temporal must start before the survey ends if it is to cost a large run no time. */
async function hasFewNewHoles({ board, focus }: Project, options: RunOptions, due: DueFiles): Promise<boolean> {
  if (due.texts.size > MOST_GOALS) return false;
  if (focus ?? options.goals?.length) return true;
  let added = 0;
  for (const [path, text] of due.texts)
    added += tokenize(text).filter(isHole).length - (await countGoals(board, path)).outcomes.open;
  return added <= MOST_GOALS;
}

/**
 * Beside a library such as Mathlib, starting Temporal and a checker costs several times what a few easy goals do. So
 * those get their cheap attempts first. Gives the run's report if that leaves nothing for a swarm to do.
 */
export async function beforeSwarm(
  context: Context,
  project: Project,
  given: RunOptions,
  { reading, due, signal }: Start,
): Promise<RunReport | undefined> {
  if (!(await mayGoWithout(context, project, given))) return undefined;
  const files = await Promise.race([due, reading.then(() => undefined)]);
  if (files && !(await hasFewNewHoles(project, given, files))) return undefined;
  const [options, { proveCheaply }] = await Promise.all([reading, import('./proveCheaply.js')]);
  const left = (): ReturnType<typeof workLeft> => workLeft(context, project, options, MOST_GOALS + 1);
  const { goals, hasOther } = await left();
  if (hasOther || goals.length === 0 || goals.length > MOST_GOALS) return undefined;
  const query = { scope: project.scope, among: goals, withHandled: true, limit: MOST_GOALS };
  if ((await cheapCandidates(project.board, 'viable', query)).length < goals.length) return undefined;

  const isDone = await proveCheaply(context, project, goals, signal);
  if (signal.aborted) return reportAsItStands(context, project, options);
  if (!isDone) return undefined;
  // The check of the proofs together may take one back, and an edit meanwhile may add a goal.
  const found = await pendingChanges(context, project, changesOf(project, options));
  const after = await left();
  const isChosenPart = (goal: string): boolean =>
    options.chosen?.some((one) => one.goal === goal && one.holes) ?? false;
  const isOver = !after.hasOther && found.revoked.length === 0 && after.goals.every(isChosenPart);
  return isOver ? reportAsItStands(context, project, options, found) : undefined;
}
