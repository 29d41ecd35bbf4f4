import { once } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import { recordEvent } from '../board/history/events.js';
import { countRepeat, readRepeats, recordOnce, WHOLE_BOARD } from '../board/history/repeats.js';
import { InfrastructureError, messageOf } from '../core/errors.js';
import type { Suspect, SweepEntry, SweepScan } from '../core/sweep/sweep.js';
import { withAwakeTimeout } from '../tools/timers.js';
import { lastRun, waitsForPerson, type BackwardSweep, type Sweep, type SweepPass } from './sweep.js';

/** These bound the size of the workflow's history. What is left over waits for the next pass. */
const MAX_SUSPECTS = 100;
const MAX_ENTRIES = 100;
const MAX_WORDS = 500;
/** One sweep that hangs holds the others up no longer than this. */
const SWEEP_SECONDS = 120;

export const noAction = (stage: string): string => `task:${stage}-no-action`;

/** Stops waiting for a sweep that takes too long. The sweep itself goes on. */
function withinDeadline<T>(work: Promise<T>): Promise<T> {
  const late = (): Promise<never> =>
    Promise.reject(new InfrastructureError(`It gave no answer in ${SWEEP_SECONDS} s.`));
  return withAwakeTimeout(SWEEP_SECONDS * 1000, (signal) => Promise.race([work, once(signal, 'abort').then(late)]));
}

/** Runs sweeps in order, and carries on past one that fails. The tasks that backward sweeps find are only listed. */
export async function runSweeps(pass: SweepPass, sweeps: readonly Sweep[]): Promise<SweepScan> {
  const { project, settings, dryRun } = pass;
  const { board } = project;
  const entries: SweepEntry[] = [];
  /** By goal, with the time that its proofs last fell short. The first sweep to name a goal keeps it. */
  const suspects = new Map<string, { suspect: Suspect; examined: number }>();

  async function addSuspects(sweep: BackwardSweep): Promise<void> {
    const moves = (await sweep.find(pass)).filter(({ task }) => !waitsForPerson(task, settings));
    for (const stage of sweep.stages) {
      const ofStage = moves.filter((move) => (move.stage ?? sweep.stages[0]) === stage);
      const goals = ofStage.map(({ task }) => task.goal);
      const marks = await readRepeats(board, noAction(stage), goals);
      for (const { task, reason, to } of ofStage) {
        const { goal, version } = task;
        const suspect = { stage, goal, version, to, reason: reason.slice(0, MAX_WORDS) };
        if (!suspects.has(goal)) suspects.set(goal, { suspect, examined: marks.get(goal)?.at ?? 0 });
      }
    }
  }

  /** Skips the write for one that is recorded already, as most are. */
  async function annotate(stage: string, found: SweepEntry[]): Promise<void> {
    const goals = found.map(({ goal }) => goal ?? WHOLE_BOARD);
    const marks = await readRepeats(board, noAction(stage), goals);
    for (const { goal, words: reason } of found) {
      if (marks.get(goal ?? WHOLE_BOARD)?.signature === reason) continue;
      await recordOnce(board, noAction(stage), goal, reason, { reason });
    }
  }

  async function failure(stages: string[], error: unknown): Promise<SweepEntry[]> {
    const reason = pass.redact(messageOf(error)).slice(0, MAX_WORDS);
    for (const stage of dryRun ? [] : stages) {
      // The board may be what has failed.
      await recordOnce(board, `task:${stage}-failed`, null, reason, { reason }).catch(() => undefined);
    }
    return stages.map((stage) => ({ stage, goal: null, outcome: 'failed', words: reason }));
  }

  async function run(sweep: Sweep): Promise<SweepEntry[]> {
    const [first] = sweep.stages;
    if (sweep.due && !(await sweep.due(pass))) return [];
    if (sweep.due && !dryRun) await countRepeat(board, lastRun(first), WHOLE_BOARD, '');
    if (sweep.kind === 'tidy') return dryRun ? [] : sweep.act(pass).then(() => []);
    if (sweep.kind === 'backward') return addSuspects(sweep).then(() => []);

    const anomalies = await sweep.find(pass);
    const outcome = sweep.kind === 'annotation' ? 'noted' : dryRun ? 'due' : 'acted';
    const found = anomalies.map(({ stage = first, goal, reason }): SweepEntry => ({
      stage,
      goal,
      outcome,
      words: reason,
    }));
    if (dryRun || found.length === 0) return found;
    if (sweep.kind === 'annotation') return annotate(first, found).then(() => found);
    try {
      await sweep.act(pass, anomalies);
    } catch (error) {
      return failure([...new Set(found.map(({ stage }) => stage))], error);
    }
    for (const { stage, goal, words } of found) await recordEvent(board, `task:${stage}`, goal, { reason: words });
    return found;
  }

  for (const sweep of sweeps) {
    // SQLite's queries never yield, and the worker's other steps have heartbeats to send.
    await setImmediate();
    const found = await withinDeadline(run(sweep)).catch((error: unknown) => failure(sweep.stages, error));
    entries.push(...found.slice(0, MAX_ENTRIES).map((entry) => ({ ...entry, words: entry.words.slice(0, MAX_WORDS) })));
  }
  // Those that were examined longest ago go first, so that live tasks cannot crowd out dead ones.
  const next = [...suspects.values()].sort((a, b) => a.examined - b.examined).slice(0, MAX_SUSPECTS);
  return { entries, suspects: next.map(({ suspect }) => suspect), probeSeconds: settings.probeSeconds };
}
