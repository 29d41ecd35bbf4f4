import { recordEvent } from '../../board/history/events.js';
import { countRepeat, readRepeats } from '../../board/history/repeats.js';
import type { Board, Task } from '../../board/schema.js';
import { parseResult, waitingRuns } from '../../board/tasks/results.js';
import { hasRunRecord, quietTasksWithResults, resumeTask } from '../../board/tasks/savedWork.js';
import type { TaskState } from '../../core/cycle/lifecycle.js';
import type { Result } from '../../core/cycle/result.js';
import { PERSON, skipsGrace, waitsForPerson } from '../sweep.js';
import type { Anomaly, BackwardMove, BackwardSweep, RepairSweep, SweepPass } from '../sweep.js';

type TaskAnomaly = Anomaly & { task: Task };

/** The mark that counts how often sweeps have failed to land one run's result. */
const FAILED_LANDINGS = 'failed-landings';
const MAX_LANDINGS = 3;
const DEADLOCK = 'stuck-merge-deadlock';
const UNREADABLE = 'stale-incomplete-review';

interface QuietTask {
  task: Task;
  /** Its saved result as it is stored. */
  body: string | null;
  /** The same, if it can be read and waits to land. One in a pull request does not. */
  waiting: Result | undefined;
  /** Sweeps have tried to land it as often as they may. */
  outOfTries: boolean;
}

async function quietSince(
  { project: { board }, settings }: SweepPass,
  states: TaskState[],
  seconds: number,
): Promise<QuietTask[]> {
  const quiet = await quietTasksWithResults(board, states, seconds);
  if (quiet.length === 0) return [];
  const runs = new Set(await waitingRuns(board));
  const goals = quiet.map(({ task }) => task.goal);
  const failures = await readRepeats(board, FAILED_LANDINGS, goals);
  return quiet.map(({ task, body }) => {
    const waiting = body !== null && runs.has(task.run_id!) ? parseResult(body) : undefined;
    const failed = failures.get(task.goal);
    const outOfTries =
      failed?.signature === task.run_id && failed.count >= MAX_LANDINGS && !waitsForPerson(task, settings);
    return { task, body, waiting, outOfTries };
  });
}

async function backToReview(board: Board, anomalies: TaskAnomaly[]): Promise<void> {
  for (const { task } of anomalies.filter(({ task }) => task.state !== 'in-review')) {
    await board.transaction().execute((trx) => resumeTask(trx, task, 'sweep'));
  }
}

/** Lands the saved results that no cycle is landing. For one that git has already, that only finishes its task. */
export const unlandedResults: RepairSweep<TaskAnomaly> = {
  stages: ['finalize-landed', 'land-approved-plan', 'requeue-mergeable'],
  kind: 'repair',
  async find(pass) {
    const grace = skipsGrace(pass) ? 0 : pass.settings.reviewGraceSeconds;
    const found: TaskAnomaly[] = [];
    for (const { task, body, waiting, outOfTries } of await quietSince(
      pass,
      ['in-review', 'paused', 'failed'],
      grace,
    )) {
      const add = (stage: string, reason: string): number => found.push({ stage, goal: task.goal, task, reason });
      if (body !== null && task.held_by !== PERSON && (await hasRunRecord(pass.project.board, task)))
        add('finalize-landed', 'Its result is in git, and its task had not been finished.');
      else if (!waiting || (outOfTries && !skipsGrace(pass))) continue;
      else if (waiting.finding.kind === 'decomposed') add('land-approved-plan', 'Its checked split had not landed.');
      else add('requeue-mergeable', 'Its saved result had not landed.');
    }
    return found;
  },
  async act({ project: { board }, landSaved }, found) {
    await backToReview(board, found);
    await landSaved().catch(async (error: unknown) => {
      for (const { task } of found) await countRepeat(board, FAILED_LANDINGS, task.goal, task.run_id ?? '');
      throw error;
    });
  },
};

/** Tasks in review that have no result which can land. */
export const stalledReviews: BackwardSweep = {
  stages: [UNREADABLE, 'ghost-review', DEADLOCK],
  kind: 'backward',
  grace: (settings) => settings.reviewGraceSeconds,
  async find(pass) {
    const quiet = await quietSince(pass, ['in-review'], pass.settings.reviewGraceSeconds);
    return quiet.flatMap(({ task, body, waiting, outOfTries }): BackwardMove | [] => {
      if (body === null)
        return { stage: 'ghost-review', task, to: 'todo', reason: 'It is in review, and has no saved result.' };
      if (!waiting && !parseResult(body))
        return { stage: UNREADABLE, task, to: 'todo', reason: 'Its saved result is incomplete, and cannot land.' };
      const reason = `Its result is kept, but failed to land ${MAX_LANDINGS} times.`;
      return waiting && outOfTries ? { stage: DEADLOCK, task, to: 'paused', reason } : [];
    });
  },
  async onMove(trx, { goal, run_id }, { stage }) {
    if (stage !== UNREADABLE) return;
    const [removed] = await trx.deleteFrom('results').where('run_id', '=', run_id).returning('body').execute();
    await recordEvent(trx, 'result:set-aside', goal, { run: run_id, ...removed });
  },
};

/** Puts a task that `stalledReviews` paused back in review, since the fault may be over. */
export const pausedLandings: RepairSweep<TaskAnomaly> = {
  stages: ['clear-misclassified-failure'],
  kind: 'repair',
  async find(pass) {
    const grace = skipsGrace(pass) ? 0 : pass.settings.decaySeconds;
    const reason = 'Every step is done and only its landing failed, so that is tried again.';
    return (await quietTasksWithResults(pass.project.board, ['paused', 'failed'], grace))
      .filter(({ task, body }) => body !== null && task.held_by === DEADLOCK)
      .map(({ task }) => ({ goal: task.goal, task, reason }));
  },
  act: ({ project }, found) => backToReview(project.board, found),
};
