import type { Client } from '@temporalio/client';
import type { Task } from '../../board/schema.js';
import { quietTasks, stalledTasks } from '../../board/tasks/tasks.js';
import { messageOf } from '../../core/errors.js';
import { describeProofs, type Answer, type ProofName } from '../../core/sweep/tripleProof.js';
import type { Project } from '../../project/project.js';
import type { Context } from '../../run/context.js';
import { deadSession, noRecentActivity, unusableWorktree } from '../../sweeps/proofs.js';
import { waitsForPerson } from '../../sweeps/sweep.js';

export interface StuckTask {
  goal: string;
  state: Task['state'];
  why: string;
  /** Absent for a task that no sweep would move backward, and for all but the first few. */
  proofs?: Record<ProofName, Answer>;
  remedy: string;
}

const MAX_PROBED = 20;

const unknown = (error: unknown): Answer => ({ verdict: 'unknown', evidence: messageOf(error) });

/** A client of the server that is running already. Nothing when there is none, and the error when it does not answer. */
async function connectIfRunning(context: Context, { stateDir }: Project): Promise<Client | Error | undefined> {
  const { findDevServer } = await import('../../tools/devServer.js');
  const server = context.env.TEMPORAL_ADDRESS ? undefined : await findDevServer(stateDir);
  if (!server && !context.env.TEMPORAL_ADDRESS) return undefined;
  const { connect } = await import('../../run/temporal.js');
  return connect(context, server).catch((error: Error) => error);
}

function remedyFor({ goal, state }: Task, proofs: StuckTask['proofs']): string {
  if (state === 'in-review') return '`unsorry sweep` lands its result now, or says why it cannot.';
  if (proofs?.session.verdict === 'fails') {
    return `Its cycle is waiting for a retry or a worker. See \`unsorry events\`, or stop it with \`unsorry pause ${goal}\`.`;
  }
  if (proofs?.session.verdict !== 'holds') return '`unsorry run` resumes its cycle, or frees it if that is gone.';
  if (proofs.worktree.verdict === 'unknown')
    return 'Its worker frees it on coming back, or a sweep does once that disk counts as gone.';
  return 'The next sweep frees it, with its progress. `unsorry sweep` does that now.';
}

/** The tasks that are not moving. Temporal is asked only about those in flight that have gone quiet. */
export async function stuckTasks(context: Context, project: Project): Promise<StuckTask[]> {
  const { settings } = context;
  const { board } = project;
  const graceOf = (state: string): number =>
    state === 'in-review' ? settings.reviewGraceSeconds : settings.progressGraceSeconds;
  const paused = (await quietTasks(board, ['paused', 'failed'], 0)).map(({ goal, state, reason }) => {
    return { goal, state, why: reason ?? `It is ${state}.`, remedy: `\`unsorry resume ${goal}\` lets it go on.` };
  });
  const all = await stalledTasks(board, settings);
  const awaitingMerge = all
    .filter((task) => waitsForPerson(task, settings))
    .map(({ goal, state }) => {
      return { goal, state, why: 'Automatic merging is off.', remedy: 'Merge or close its pull request.' };
    });
  const quiet = all.filter((task) => !waitsForPerson(task, settings));
  if (quiet.length === 0) return [...awaitingMerge, ...paused];

  const client = await connectIfRunning(context, project);
  const probed = await Promise.all(
    quiet.slice(0, MAX_PROBED).map(async (task) => ({
      session:
        client instanceof Error
          ? unknown(client)
          : await deadSession({ project, settings, client }, task).catch(unknown),
      worktree: await unusableWorktree({ project, settings }, task).catch(unknown),
      activity: await noRecentActivity(board, task, graceOf(task.state)),
    })),
  ).finally(() => client instanceof Error || client?.connection.close());
  const explained = quiet.map((task, index) => {
    const why = task.state === 'in-review' ? 'Its result has not landed.' : 'No step of its cycle is running.';
    return { goal: task.goal, state: task.state, why, proofs: probed[index], remedy: remedyFor(task, probed[index]) };
  });
  return [...explained, ...awaitingMerge, ...paused];
}

export function stuckLines(stuck: StuckTask[]): string[] {
  if (stuck.length === 0) return [];
  const lines = stuck
    .slice(0, MAX_PROBED)
    .flatMap(({ goal, state, why, proofs, remedy }) => [
      `  ${goal}  ${state}  ${why}`,
      ...[...(proofs ? describeProofs(proofs) : []), remedy].map((line) => `    ${line}`),
    ]);
  const more = stuck.length > MAX_PROBED ? [`  and ${stuck.length - MAX_PROBED} more, which --json lists.`] : [];
  return ['Stuck:', ...lines, ...more];
}
