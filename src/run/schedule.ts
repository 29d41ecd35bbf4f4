import { ScheduleNotFoundError, ScheduleAlreadyRunning, type Client, type ScheduleSpec } from '@temporalio/client';
import type { Settings } from '../core/settings/index.js';

/** Bounds a pass that no worker is left to run. */
export const PASS_TIMEOUT = '30 minutes';

/** Makes sure that the queue has its sweep schedule. With `update`, one that is there takes these settings' interval. */
export async function keepSchedule(client: Client, settings: Settings, { update }: { update: boolean }): Promise<void> {
  const { taskQueue, sweepSeconds } = settings;
  const scheduleId = `${taskQueue}-sweep`;
  const every = Math.round(sweepSeconds) * 1000;
  const spec: ScheduleSpec = { intervals: [{ every }] };
  const handle = client.schedule.getHandle(scheduleId);
  try {
    const now = await handle.describe();
    if (update && now.spec.intervals?.[0]?.every !== every) await handle.update((schedule) => ({ ...schedule, spec }));
    return;
  } catch (error) {
    if (!(error instanceof ScheduleNotFoundError)) throw error;
  }
  await client.schedule
    .create({
      scheduleId,
      spec,
      // Passes that were missed are worth nothing: the next one sees all that they would have.
      policies: { overlap: 'SKIP', catchupWindow: '10 seconds' },
      action: {
        type: 'startWorkflow',
        workflowType: 'sweep',
        workflowId: 'sweep',
        taskQueue,
        workflowExecutionTimeout: PASS_TIMEOUT,
        args: [{ occasion: 'schedule' }],
      },
    })
    .catch((error: unknown) => (error instanceof ScheduleAlreadyRunning ? undefined : Promise.reject(error)));
}
