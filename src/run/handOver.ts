import { once } from 'node:events';
import { readdir, readlink, rm } from 'node:fs/promises';
import type { IncomingMessage } from 'node:http';
import { join } from 'node:path';
import { finished } from 'node:stream/promises';
import type { GoalView } from '../board/goals/overview.js';
import { cheapRung } from '../core/cycle/ladder.js';
import { hasCode } from '../core/errors.js';
import type { ChangeOptions } from '../layout/layout.js';
import type { Project } from '../project/project.js';
import { digest, fileStamp, unlessMissing } from '../tools/files.js';
import { packageFile } from '../tools/packageFile.js';
import type { Context } from './context.js';
import { namedGoals } from './names.js';
import { changesOf, reportAsItStands, type RunOptions, type RunReport } from './rounds.js';

/** In the state folder. Each resident session has a link there to its socket. */
export const RESIDENTS = 'residents';

/**
 * What a run asks of a resident session: to merge the files of a scope and, with `goals`, to give those a short search
 * and check the proofs together. The answer holds nothing. The run reads the repository, as after any other command.
 */
export interface HandOver {
  setUp: string;
  scope: string;
  goals: { goal: string; file: string; holes?: number[] | undefined }[];
  budget: number;
  changes?: ChangeOptions;
}

/** Without a swarm, goals are tried one at a time. A swarm gets through more than this sooner. */
export const MOST_GOALS = 4;
/** How long a session may take to accept a request, and to carry it out. It may have been suspended. */
const PATIENCE_MS = { accept: 3000, finish: 30_000 };

/** Equal for two commands that are the same program, and would use the same Lean and the same board. */
export async function setUpOf({ tools, settings }: Context, root: string): Promise<string> {
  const program = packageFile('dist/cli/main.js').pathname;
  return digest([program, fileStamp(program), root, await tools.toolchain(root), tools.cache, settings.databaseUrl]);
}

/** Whether the session at this address carried out the request. If not, the run only has more to do. `meanwhile` is called once it has begun. */
async function ask(
  address: string,
  body: HandOver,
  stop: AbortSignal,
  meanwhile?: () => Promise<unknown>,
): Promise<boolean> {
  const { request } = await import('node:http');
  const signal = AbortSignal.any([stop, AbortSignal.timeout(PATIENCE_MS.finish)]);
  try {
    const sent = request({ socketPath: await readlink(address), method: 'POST', agent: false, signal });
    sent.on('error', () => undefined).end(JSON.stringify(body));
    const accepted = once(sent, 'response', { signal: AbortSignal.timeout(PATIENCE_MS.accept) });
    const [response] = (await accepted.catch((error: unknown) => (sent.destroy(), Promise.reject(error)))) as [
      IncomingMessage,
    ];
    const isAccepted = response.statusCode === 200;
    await Promise.all([finished(response.resume()), isAccepted && meanwhile?.()]);
    return isAccepted;
  } catch (error) {
    // The session was killed, and could not remove its address.
    if (hasCode(error, 'ENOENT', 'ECONNREFUSED')) await rm(address, { force: true });
    return false;
  }
}

const isLeft = ({ outcome }: GoalView): boolean => outcome === 'open' || outcome === 'conditional';

/**
 * Has a resident session, whose Lean is warm, read the files and try a few open goals. Gives the run's report if that
 * settles them all, so that it starts neither Lean nor Temporal. `resolve` gives the options with their goals as ids.
 */
export async function handOver(
  context: Context,
  project: Project,
  options: RunOptions,
  resolve: () => Promise<RunOptions>,
): Promise<RunReport | undefined> {
  const folder = join(project.stateDir, RESIDENTS);
  const sessions = options.watch || options.once ? [] : ((await unlessMissing(readdir(folder))) ?? []);
  if (sessions.length === 0) return undefined;
  const stop = AbortSignal.any([options.signal, options.deadline ?? []].flat());
  const budget = cheapRung(context.settings.budget)?.upTo ?? 0;
  const common = { setUp: await setUpOf(context, project.root), scope: project.scope, budget };
  for (const address of sessions.map((name) => join(folder, name))) {
    if (!(await ask(address, { ...common, goals: [] }, stop))) continue;
    const resolved = await resolve();
    const { chosen } = resolved;
    const goalsLeft = async (): Promise<GoalView[]> =>
      (await namedGoals(project)).filter(
        (view) => isLeft(view) && (!chosen || chosen.some(({ goal }) => goal === view.id)),
      );
    const left = await goalsLeft();
    if (left.length > MOST_GOALS || left.some(({ file, state }) => file === null || (state ?? 'todo') !== 'todo'))
      return undefined;
    const holesOf = (id: string): number[] | undefined => chosen?.find(({ goal }) => goal === id)?.holes;
    const goals = left.map(({ id, file }) => ({ goal: id, file: file!, holes: holesOf(id) }));
    // The report needs a fresh look at the dependencies' sources, of which Mathlib has thousands.
    const look = (): Promise<unknown> => project.workspace.configurationStamp().catch(() => undefined);
    if (!(await ask(address, { ...common, goals, changes: changesOf(project, resolved) }, stop, look)))
      return undefined;
    if ((await goalsLeft()).length > 0) return undefined;
    const report = await reportAsItStands(context, project, resolved);
    // That merged the files again, and an edit or a changed dependency may have reopened a goal.
    return report.written.length > 0 || (await goalsLeft()).length === 0 ? report : undefined;
  }
  return undefined;
}
