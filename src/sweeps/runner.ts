import { setImmediate } from 'node:timers/promises';
import { recordEvent } from '../board/history/events.js';
import { mark, readMarks, WHOLE_BOARD } from '../board/history/marks.js';
import type { Board } from '../board/schema.js';
import { messageOf } from '../core/errors.js';
import type { Survey, Suspect, SweepEntry } from '../core/sweep/sweep.js';
import { withinDeadline } from './deadline.js';
import { lastRun, waitsForPerson } from './policy.js';
import type { AnnotatingSweep, BackwardSweep, MendingSweep, Pass, Sweep } from './sweep.js';

/** These bound a pass's history. What is left over waits for the next. */
const MAX_SUSPECTS = 100;
const MAX_ENTRIES = 100;
const MAX_WORDS = 500;
/** One sweep that hangs holds the others up no longer than this. */
const SWEEP_SECONDS = 120;

export const noAction = (stage: string): string => `task:${stage}-no-action`;

/** Records an event, unless the last of its type for this goal had the same signature. */
export async function recordOnce(
  board: Board,
  type: string,
  goal: string | null,
  signature: string,
  detail: object,
): Promise<void> {
  await board.transaction().execute(async (trx) => {
    if ((await mark(trx, type, goal ?? WHOLE_BOARD, signature)) === 1) await recordEvent(trx, type, goal, detail);
  });
}

async function mend(pass: Pass, sweep: MendingSweep): Promise<SweepEntry[]> {
  const { stage } = sweep;
  const findings = await sweep.find(pass);
  if (findings.length > 0 && !pass.dryRun) {
    await sweep.act(pass, findings);
    for (const { goal, reason } of findings) await recordEvent(pass.project.board, `task:${stage}`, goal, { reason });
  }
  return findings.map(({ goal, reason }) => ({ stage, goal, outcome: pass.dryRun ? 'due' : 'acted', words: reason }));
}

async function annotate(pass: Pass, sweep: AnnotatingSweep): Promise<SweepEntry[]> {
  const { board } = pass.project;
  const { stage } = sweep;
  const findings = await sweep.find(pass);
  const goals = findings.map(({ goal }) => goal ?? WHOLE_BOARD);
  const before = await readMarks(board, noAction(stage), goals);
  for (const { goal, reason } of pass.dryRun ? [] : findings) {
    if (before.get(goal ?? WHOLE_BOARD)?.signature === reason) continue;
    await recordOnce(board, noAction(stage), goal, reason, { reason });
  }
  return findings.map(({ goal, reason }) => ({ stage, goal, outcome: 'noted', words: reason }));
}

type Waiting = { suspect: Suspect; examined: number };

async function suspect(pass: Pass, sweep: BackwardSweep): Promise<Waiting[]> {
  const { stage } = sweep;
  const findings = (await sweep.find(pass)).filter(({ task }) => !waitsForPerson(task, pass.settings));
  const goals = findings.map(({ task }) => task.goal);
  const marks = await readMarks(pass.project.board, noAction(stage), goals);
  return findings.map(({ task: { goal, version }, reason, to }) => ({
    suspect: { stage, goal, version, to, reason: reason.slice(0, MAX_WORDS) },
    examined: marks.get(goal)?.at ?? 0,
  }));
}

/** Runs sweeps in order. It acts for all but the backward ones, whose tasks it gives back to be proved dead. */
export async function runSweeps(pass: Pass, sweeps: readonly Sweep[]): Promise<Survey> {
  const { board } = pass.project;
  const entries: SweepEntry[] = [];
  const waiting = new Map<string, Waiting>();

  async function run(sweep: Sweep): Promise<SweepEntry[]> {
    if (sweep.due && !(await sweep.due(pass))) return [];
    if (sweep.due && !pass.dryRun) await mark(board, lastRun(sweep.stage), WHOLE_BOARD, '');
    if (sweep.direction === 'tidy') return pass.dryRun ? [] : sweep.act(pass).then(() => []);
    if (sweep.direction === 'annotation') return annotate(pass, sweep);
    if (sweep.direction !== 'backward') return mend(pass, sweep);
    for (const one of await suspect(pass, sweep))
      if (!waiting.has(one.suspect.goal)) waiting.set(one.suspect.goal, one);
    return [];
  }

  for (const sweep of sweeps) {
    // SQLite's queries never yield, and the worker's other steps have heartbeats to send.
    await setImmediate();
    const { stage } = sweep;
    const found = await withinDeadline(SWEEP_SECONDS, run(sweep)).catch(
      async (error: unknown): Promise<SweepEntry[]> => {
        const reason = pass.redact(messageOf(error)).slice(0, MAX_WORDS);
        // The board may be what has failed.
        if (!pass.dryRun)
          await recordOnce(board, `task:${stage}-failed`, null, reason, { reason }).catch(() => undefined);
        return [{ stage, goal: null, outcome: 'failed', words: reason }];
      },
    );
    entries.push(...found.slice(0, MAX_ENTRIES).map((entry) => ({ ...entry, words: entry.words.slice(0, MAX_WORDS) })));
  }
  // Those that were examined longest ago go first, so that live tasks cannot crowd out dead ones.
  const suspects = [...waiting.values()].sort((a, b) => a.examined - b.examined).slice(0, MAX_SUSPECTS);
  return { entries, suspects: suspects.map((one) => one.suspect), probeSeconds: pass.settings.probeSeconds };
}
