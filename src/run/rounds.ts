import { idleReason } from '../board/goals/idle.js';
import { parentsUntriedBy } from '../board/goals/parents.js';
import type { Board } from '../board/schema.js';
import { candidates } from '../board/goals/selection.js';
import { wakeCappedGoals } from '../board/spending/deferred.js';
import { quietTasks } from '../board/tasks/tasks.js';
import type { SwarmResult } from '../core/cycle/cycle.js';
import { TACTICS } from '../core/cycle/ladder.js';
import { reopenGoals, reopenParents } from '../layout/landing.js';
import type { Change } from '../layout/layout.js';
import type { Project } from '../project/project.js';
import { readModelSettings } from '../provers/model/settings.js';
import type { Context } from './context.js';
import type { Engine } from './engine.js';
import { settle } from './write.js';

export interface Work {
  context: Context;
  project: Project;
  engine: Engine;
  /** Keeps to these goals and their sub-lemmas. */
  only: string[] | undefined;
  once: boolean;
  allowConditional: boolean;
}

/** Lets the goals that met a lower cap on tokens than this command's have another cycle. */
export async function applyCaps({ settings, env }: Context, board: Board): Promise<void> {
  if (settings.provider !== TACTICS) await wakeCappedGoals(board, readModelSettings(settings.provider, env).caps);
}

/** Reopens the goals that wait for no good reason. */
export async function catchUp({ context, project, only }: Pick<Work, 'context' | 'project' | 'only'>): Promise<void> {
  const { provider } = context.settings;
  await applyCaps(context, project.board);
  await reopenParents(project);
  const untried = await parentsUntriedBy(project.board, provider, project.scope);
  const wanted = untried.filter((goal) => only?.includes(goal) ?? true);
  await reopenGoals(project, wanted, `The ${provider} prover has not tried it whole.`);
}

/** Results that a sweep has given up landing. The run has not done its job while one is left. */
async function unlanded(board: Board): Promise<SwarmResult['faults']> {
  const tasks = await quietTasks(board, ['paused'], 0);
  const stuck = tasks.filter((task) => task.held_by === 'stuck-merge-deadlock');
  return stuck.map(({ goal, reason }) => ({ goal, reason: `${goal}: ${reason}` }));
}

/** A proof that is taken back, or a hole that is saved in mid-run, makes new work. This bounds how often. */
const MAX_ROUNDS = 3;

/** Runs the swarm until nothing is left to try, and checks its proofs together in the user's files. */
export async function workToRest(work: Work, named: string[]): Promise<SwarmResult & { changes: Change[] }> {
  const { context, project, engine, only, once, allowConditional } = work;
  for (let round = 1; ; round++) {
    const result = await engine.swarm({ only, named: round === 1 ? named : [], maxCycles: once ? 1 : undefined });
    if (result.ended === 'interrupted') return { ...result, changes: [] };
    result.faults.push(...(await unlanded(project.board)));
    const { changes, unchecked } = await settle(context, project, allowConditional);
    const more = await candidates(project.board, 'viable', { scope: project.scope, under: only, limit: 1 });
    const ended = { ...result, faults: [...result.faults, ...unchecked], changes };
    if (once || result.faults.length > 0) return ended;
    if (more.length > 0 && round < MAX_ROUNDS) continue;
    if (more.length === 0 && !only) context.report(await idleReason(project.board, project.scope));
    return ended;
  }
}
