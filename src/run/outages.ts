import { setTimeout as sleep } from 'node:timers/promises';
import {
  isGrpcServiceError,
  WorkflowFailedError,
  type Workflow,
  type WorkflowHandle,
  type WorkflowResultType,
} from '@temporalio/client';
import { causesOf, InfrastructureError, messageOf } from '../core/errors.js';
import { withAwakeTimeout } from '../tools/timers.js';

/** gRPC's CANCELLED, UNKNOWN, DEADLINE_EXCEEDED, RESOURCE_EXHAUSTED, ABORTED, INTERNAL and UNAVAILABLE. */
const PASSING = [1, 2, 4, 8, 10, 13, 14];
const RETRY_MS = 500;
/** Long enough for a server to restart, or a laptop to find its network again. */
const OUTAGE_SECONDS = 120;

function isOutage(error: unknown): boolean {
  return causesOf(error).some((cause) => isGrpcServiceError(cause) && PASSING.includes(cause.code));
}

/** Repeats a call to Temporal while the server does not answer. The call must be safe to repeat. */
export function untilAnswered<T>(call: () => Promise<T>): Promise<T> {
  return withAwakeTimeout(OUTAGE_SECONDS * 1000, async (late) => {
    for (; ; await sleep(RETRY_MS)) {
      try {
        return await call();
      } catch (cause) {
        if (!isOutage(cause)) throw cause;
        if (!late.aborted) continue;
        const message = `Temporal has not answered for ${OUTAGE_SECONDS} s (${messageOf(causesOf(cause).at(-1))}).`;
        throw new InfrastructureError(`${message} Run again to resume.`, { fatal: true, cause });
      }
    }
  });
}

/** A workflow's result. The wait for it is a long poll, which a sleep or a restart of the server breaks. */
export async function resultOf<W extends Workflow>(handle: WorkflowHandle<W>): Promise<WorkflowResultType<W>> {
  for (; ; await sleep(RETRY_MS)) {
    try {
      return await handle.result();
    } catch (cause) {
      if (cause instanceof WorkflowFailedError) {
        const reason = messageOf(causesOf(cause).at(-1));
        throw new InfrastructureError(`The workflow ${handle.workflowId} failed: ${reason}`, { cause });
      }
      if (!isOutage(cause)) throw cause;
      await untilAnswered(() => handle.describe());
    }
  }
}
