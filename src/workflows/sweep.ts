import { isCancellation, proxyActivities, type ActivityOptions } from '@temporalio/workflow';
import type { Activities } from '../activities/index.js';
import { summarise, SweepInput, type Suspect, type SweepEntry, type SweepResult } from '../core/sweep/sweep.js';
import { describeProofs, PROOFS, type Probe, type Probes } from '../core/sweep/tripleProof.js';
import { parseInput, rootFailure } from './failures.js';
import { setProgress } from './progress.js';

/** Each step has few tries, since the next sweep tries again anyway. */
const tries = (maximumAttempts: number): ActivityOptions['retry'] => ({ initialInterval: '200 ms', maximumAttempts });

const scanning = proxyActivities<Activities>({
  summary: 'mend what needs no proof, and find what does',
  startToCloseTimeout: '10 minutes',
  heartbeatTimeout: '6 seconds',
  retry: tries(3),
});

/** A probe that fails or times out has proved nothing. */
function unanswered(error: unknown): Probe {
  if (isCancellation(error)) throw error;
  return { verdict: 'unknown', evidence: `the probe gave no answer: ${rootFailure(error).message}` };
}

async function takeProofs(suspect: Suspect, seconds: number): Promise<Probes> {
  const probing = (proof: string, count: number, more: ActivityOptions = {}): Activities =>
    proxyActivities<Activities>({
      summary: `${suspect.goal}: ${proof}?`,
      startToCloseTimeout: seconds * 1000,
      retry: tries(count),
      ...more,
    });
  async function askOwner(): Promise<Probe> {
    const { askQueue, ...probe } = await probing(PROOFS.worktree, 2).proveUnusableWorktree(suspect);
    if (askQueue === undefined) return probe;
    // Work that is sent to a dead worker's own queue would otherwise wait for ever.
    const there = { taskQueue: askQueue, scheduleToStartTimeout: seconds * 1000 };
    return probing(PROOFS.worktree, 2, there).proveUnusableWorktree(suspect);
  }
  const [session, worktree, activity] = await Promise.all([
    probing(PROOFS.session, 3).proveDeadSession(suspect).catch(unanswered),
    askOwner().catch(unanswered),
    probing(PROOFS.activity, 3).proveNoRecentActivity(suspect).catch(unanswered),
  ]);
  return { session, worktree, activity };
}

/** Temporal keeps a summary of up to 400 bytes. */
const MAX_SUMMARY = 360;

async function examine(suspect: Suspect, probeSeconds: number, dryRun: boolean): Promise<SweepEntry> {
  const { stage, goal } = suspect;
  const probes = await takeProofs(suspect, probeSeconds);
  const summary = `${stage}: ${describeProofs(probes).join('; ')}`.replace(/[^ -~]/g, '?').slice(0, MAX_SUMMARY);
  try {
    const deciding = proxyActivities<Activities>({ summary, startToCloseTimeout: '10 seconds', retry: tries(3) });
    return await deciding.decide({ suspect, probes, dryRun });
  } catch (error) {
    if (isCancellation(error)) throw error;
    return { stage, goal, outcome: 'failed', words: rootFailure(error).message };
  }
}

/** A probe's time runs while it waits for the worker's one thread, so not too many start together. */
const AT_ONCE = 10;

/** One pass over the board: find, then three proofs for each backward move, then act or record no action. */
export async function sweep(input?: unknown): Promise<SweepResult> {
  const request = parseInput(SweepInput, input, 'no input, or {"dryRun": true}');
  const { entries, suspects, probeSeconds } = await scanning.survey(request);
  while (suspects.length > 0) {
    const some = suspects.splice(0, AT_ONCE);
    entries.push(...(await Promise.all(some.map((suspect) => examine(suspect, probeSeconds, request.dryRun)))));
  }
  if (entries.length > 0)
    setProgress({ outcome: entries.some(({ outcome }) => outcome === 'acted') ? 'mended' : 'noted' });
  return { summary: summarise(entries), entries };
}
