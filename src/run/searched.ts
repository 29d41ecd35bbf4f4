import { readFile } from 'node:fs/promises';
import { hasTacticsAlone } from '../activities/budget.js';
import { editedSinceProved, noteSearch, passOverSearched, wakeEditedGoals } from '../board/goals/retries.js';
import { candidates, parentsToReopen, parentsUntriedBy, poolSize } from '../board/goals/selection.js';
import { quietTasks } from '../board/tasks/tasks.js';
import type { Project } from '../project/project.js';
import { packageFile } from '../tools/packageFile.js';
import type { Context } from './context.js';
import type { RunOptions } from './rounds.js';

async function noteThisSearch({ settings }: Context, { board }: Project): Promise<void> {
  const { version } = JSON.parse(await readFile(packageFile('package.json'), 'utf8')) as { version: string };
  const { attempts, decompose, allowNative } = settings;
  await noteSearch(board, JSON.stringify({ version, attempts, decompose, ...(allowNative && { allowNative }) }));
}

/**
 * Says which goals of a user's project this run works on. The same search of the same text would find the same, so
 * tactics pass over a goal until it is edited or the budget is larger, unless it is named.
 */
export async function chooseWork(context: Context, project: Project, named: string[] = []): Promise<void> {
  const { settings } = context;
  await wakeEditedGoals(project.board);
  if (!hasTacticsAlone({ project, settings })) return;
  await noteThisSearch(context, project);
  if (named.length === 0) await passOverSearched(project.board, settings.budget);
}

/**
 * For a run with tactics alone: up to `limit` of the goals that it would search in each pool, and whether it has anything
 * else to land or heal. It needs neither Lean nor Temporal to tell.
 */
export async function workLeft(
  context: Context,
  project: Project,
  { chosen, forced }: Pick<RunOptions, 'chosen' | 'forced'>,
  limit: number,
): Promise<{ goals: string[]; hasOther: boolean }> {
  const { settings } = context;
  const { board, scope } = project;
  await noteThisSearch(context, project);
  const under = chosen?.map(({ goal }) => goal);
  const query = { scope, under, withHandled: true, limit, ...(!chosen && { unsearchedWith: settings.budget }) };
  const [viable, parked, ...other] = await Promise.all([
    candidates(board, 'viable', query),
    settings.recovery || forced?.length ? candidates(board, 'parked', query) : [],
    quietTasks(board, ['in-progress', 'in-review', 'paused', 'failed'], 0),
    parentsToReopen(board),
    parentsUntriedBy(board, settings.provider, scope),
    editedSinceProved(board, scope),
  ]);
  return { goals: [...viable, ...parked], hasOther: other.flat().length > 0 };
}

/** Whether a run would find nothing to search, land or heal. */
export async function hasTriedEverything(context: Context, project: Project): Promise<boolean> {
  if (!hasTacticsAlone({ ...context, project })) return false;
  const { goals, hasOther } = await workLeft(context, project, {}, 1);
  return goals.length === 0 && !hasOther;
}

/** Tells the user why a run has nothing to do, if goals are left open. */
export async function reportTried({ settings, report }: Context, { board, scope }: Project): Promise<void> {
  const query = { scope, withHandled: true };
  if ((await poolSize(board, 'viable', query)) + (await poolSize(board, 'parked', query)) === 0) return;
  report(
    `Nothing has changed, and this search has tried everything that ${settings.budget} s a goal allows. ` +
      'A larger --budget, a model (--provider) or a lemma of yours may prove more.',
  );
}
