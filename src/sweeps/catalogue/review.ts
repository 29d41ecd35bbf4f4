import { recordEvent } from '../../board/history/events.js';
import { mark, readMarks } from '../../board/history/marks.js';
import { waitingResults } from '../../board/tasks/results.js';
import { hasRunRecord, quietReviews, resumeTask } from '../../board/tasks/savedWork.js';
import type { Board, Task } from '../../board/schema.js';
import { Result } from '../../core/cycle/result.js';
import type { Settings } from '../../core/settings/index.js';
import { PERSON, unlessEager, waitsForPerson } from '../policy.js';
import { mending, type BackwardSweep, type Finding, type Pass } from '../sweep.js';

type Found = Finding & { task: Task };
const found = (task: Task, reason: string): Found => ({ goal: task.goal, task, reason });

const grace = (settings: Settings): number => settings.reviewGraceSeconds;

const FAILED_LANDINGS = 'failed-landings';
const MAX_LANDINGS = 3;

interface Waiting {
  task: Task;
  result: Result;
  /** Sweeps have tried to land it as often as they may. */
  spent: boolean;
}

/** The quiet tasks whose results the next landing would take. */
async function waiting({ project: { board }, settings }: Pass, seconds: number): Promise<Waiting[]> {
  const quiet = await quietReviews(board, ['in-review'], seconds);
  if (quiet.length === 0) return [];
  const results = new Map((await waitingResults(board)).map((result) => [result.goal, result]));
  const failures = await readMarks(board, FAILED_LANDINGS, [...results.keys()]);
  return quiet.flatMap(({ task }) => {
    const [result, failed] = [results.get(task.goal), failures.get(task.goal)];
    const spent = failed?.signature === task.run_id && failed.count >= MAX_LANDINGS && !waitsForPerson(task, settings);
    return result ? [{ task, result, spent }] : [];
  });
}

async function toLand(pass: Pass, wanted: (result: Result) => boolean, reason: string): Promise<Found[]> {
  const eager = unlessEager(pass, 1) === 0;
  return (await waiting(pass, unlessEager(pass, grace(pass.settings))))
    .filter(({ result, spent }) => wanted(result) && (eager || !spent))
    .map(({ task }) => found(task, reason));
}

async function land({ project, landSaved }: Pass, findings: Found[]): Promise<void> {
  try {
    await landSaved();
  } catch (error) {
    for (const { task } of findings) await mark(project.board, FAILED_LANDINGS, task.goal, task.run_id ?? '');
    throw error;
  }
}

async function backToReview(board: Board, findings: Found[]): Promise<void> {
  for (const { task } of findings.filter(({ task }) => task.state !== 'in-review')) {
    await board.transaction().execute((trx) => resumeTask(trx, task, 'sweep'));
  }
}

export const finalizeLanded = mending({
  stage: 'finalize-landed',
  direction: 'forward',
  async find(pass) {
    const { board } = pass.project;
    const seconds = unlessEager(pass, grace(pass.settings));
    const landed: Found[] = [];
    for (const { task, body } of await quietReviews(board, ['in-review', 'paused', 'failed'], seconds)) {
      if (body === null || task.held_by === PERSON || !(await hasRunRecord(board, task))) continue;
      landed.push(found(task, 'Its result is in git, and its task had not been finished.'));
    }
    return landed;
  },
  async act(pass, findings) {
    await backToReview(pass.project.board, findings);
    // Landing writes nothing for a result that git holds, and then finishes its task.
    await land(pass, findings);
  },
});

const isPlan = (result: Result): boolean => result.finding.kind === 'decomposed';

export const landApprovedPlan = mending({
  stage: 'land-approved-plan',
  direction: 'forward',
  find: (pass) => toLand(pass, isPlan, 'Its checked split had not landed.'),
  act: land,
});

export const requeueMergeable = mending({
  stage: 'requeue-mergeable',
  direction: 'retry',
  find: (pass) => toLand(pass, (result) => !isPlan(result), 'Its saved result had not landed.'),
  act: land,
});

export const stuckMergeDeadlock: BackwardSweep = {
  stage: 'stuck-merge-deadlock',
  direction: 'backward',
  grace,
  find: async (pass) =>
    (await waiting(pass, grace(pass.settings)))
      .filter(({ spent }) => spent)
      .map(({ task }) => ({
        task,
        to: 'paused',
        reason: `Its result is kept, but failed to land ${MAX_LANDINGS} times.`,
      })),
};

export const clearMisclassifiedFailure = mending({
  stage: 'clear-misclassified-failure',
  direction: 'reconcile',
  find: async (pass) =>
    (await quietReviews(pass.project.board, ['paused', 'failed'], unlessEager(pass, pass.settings.decaySeconds)))
      .filter(({ task, body }) => body !== null && task.held_by === stuckMergeDeadlock.stage)
      .map(({ task }) => found(task, 'Every step is done and only its landing failed, so that is tried again.')),
  act: ({ project }, findings) => backToReview(project.board, findings),
});

export const ghostReview: BackwardSweep = {
  stage: 'ghost-review',
  direction: 'backward',
  grace,
  find: async ({ project, settings }) =>
    (await quietReviews(project.board, ['in-review'], grace(settings)))
      .filter(({ body }) => body === null)
      .map(({ task }) => ({ task, to: 'todo', reason: 'It is in review, and has no saved result.' })),
};

function isWhole(body: string): boolean {
  try {
    return Result.safeParse(JSON.parse(body)).success;
  } catch {
    return false;
  }
}

export const staleIncompleteReview: BackwardSweep = {
  stage: 'stale-incomplete-review',
  direction: 'backward',
  grace,
  find: async ({ project, settings }) =>
    (await quietReviews(project.board, ['in-review'], grace(settings)))
      .filter(({ body }) => body !== null && !isWhole(body))
      .map(({ task }) => ({ task, to: 'todo', reason: 'Its saved result is incomplete, and cannot land.' })),
  async alongside(trx, { goal, run_id }) {
    const [removed] = await trx.deleteFrom('results').where('run_id', '=', run_id).returning('body').execute();
    await recordEvent(trx, 'result:set-aside', goal, { run: run_id, ...removed });
  },
};
