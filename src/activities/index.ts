import { ApplicationFailure, CancelledFailure, Context } from '@temporalio/activity';
import { BoardLost } from '../board/database/damage.js';
import { recordEvent } from '../board/history/events.js';
import { Superseded } from '../board/tasks/tasks.js';
import { FAILURE } from '../core/cycle/cycle.js';
import { heartbeatMs, MISSED_HEARTBEATS } from '../core/cycle/heartbeat.js';
import { InfrastructureError, messageOf, UsageError } from '../core/errors.js';
import { DiskFull, explainFullDisk } from '../tools/diskSpace.js';
import { claim } from './claim.js';
import { heartbeat, withProgress } from './heartbeat.js';
import { land, landWaiting } from './land.js';
import { attempt, decompose, demote, reassemble } from './proving.js';
import { release } from './release.js';
import { plan, select } from './select.js';
import type { Services } from './services.js';
import { startEach, yetToClaim } from './startCycles.js';
import { SWEEP_ACTIVITIES } from './sweeps.js';

/** Error text is kept in workflow histories. */
const MAX_MESSAGE = 2000;

/**
 * When a command stops, these fail so that they are retried. Any other failure of theirs would fail the cycle, perhaps
 * only once the next run has resumed it, and would count against that run.
 */
const RETRIED_AFTER_STOP = ['select', 'claim', 'release'];

function failureFor(services: Services, step: string, error: unknown): ApplicationFailure {
  if (error instanceof DiskFull || error instanceof BoardLost) services.fail(error);
  const message = services.redact(messageOf(error)).slice(0, MAX_MESSAGE);
  if (error instanceof Superseded) return ApplicationFailure.nonRetryable(message, FAILURE.superseded);
  if (services.interrupted.aborted) {
    const nonRetryable = !RETRIED_AFTER_STOP.includes(step);
    return ApplicationFailure.create({ message: 'The run was stopped.', type: FAILURE.interrupted, nonRetryable });
  }
  const outage = error instanceof InfrastructureError ? error : undefined;
  if (error instanceof UsageError || outage?.fatal) return ApplicationFailure.nonRetryable(message, FAILURE.fatal);
  return ApplicationFailure.create({
    message,
    type: 'Infrastructure',
    nextRetryDelay: outage?.retryAfterMs || undefined,
  });
}

/**
 * Heartbeats for an activity, so that a dead worker is noticed in seconds, and turns what it throws into a failure
 * that says whether to retry. The original error is not attached, since its text may hold a key.
 */
function withHeartbeat<Request, Answer>(
  services: Services,
  activity: (services: Services, request: Request) => Promise<Answer>,
): (request: Request) => Promise<Answer> {
  return async (request) => {
    const context = Context.current();
    const step = context.info.activityType;
    const began = Date.now();
    const interval = (context.info.heartbeatTimeoutMs ?? 0) / MISSED_HEARTBEATS || heartbeatMs();
    // The SDK logs a warning for each heartbeat of a local activity.
    const beating = context.info.isLocal ? undefined : setInterval(() => heartbeat(context), interval);
    const uncover = context.info.isLocal ? undefined : services.worker.backup?.cover(context.info);
    try {
      const answer = await activity(services, request);
      services.worker.problems.set(step, undefined);
      // A local activity that has timed out is taken again, and counted then.
      if (!(context.info.isLocal && context.cancellationSignal.aborted))
        services.worker.onStep?.({ step, outcome: 'done' }, (Date.now() - began) / 1000, answer);
      return withProgress(context, answer);
    } catch (error) {
      if (context.cancellationSignal.aborted) throw new CancelledFailure('The step was cancelled.');
      const failure = failureFor(services, step, explainFullDisk(error, services.folders));
      services.worker.onStep?.({ step, outcome: 'fault' }, (Date.now() - began) / 1000);
      const isFault = failure.type !== FAILURE.superseded && failure.type !== FAILURE.interrupted;
      if (isFault && !(step in SWEEP_ACTIVITIES))
        services.worker.problems.noteFault(step, failure.message, failure.type === FAILURE.fatal);
      if (!failure.nonRetryable && !services.interrupted.aborted) {
        const detail = { step, try: context.info.attempt, reason: failure.message };
        // The board may be what has failed, and then its events cannot tell the user.
        await recordEvent(services.project.board, 'step:faulted', null, detail).catch(() =>
          services.report(`${step} failed on try ${detail.try}, and no goal is blamed: ${detail.reason}`),
        );
      }
      throw failure;
    } finally {
      clearInterval(beating);
      uncover?.();
    }
  };
}

const ACTIVITIES = {
  plan,
  startEach,
  yetToClaim,
  select,
  claim,
  reassemble,
  attempt,
  decompose,
  demote,
  release,
  land,
  landWaiting,
  ...SWEEP_ACTIVITIES,
};

type Bound<F> = F extends (services: Services, ...request: infer R) => infer A ? (...request: R) => A : never;
export type Activities = { [Name in keyof typeof ACTIVITIES]: Bound<(typeof ACTIVITIES)[Name]> };

export function createActivities(services: Services): Activities {
  const bound = Object.entries(ACTIVITIES).map(([name, activity]) => [
    name,
    withHeartbeat<never, unknown>(services, activity),
  ]);
  return Object.fromEntries(bound) as Activities;
}
