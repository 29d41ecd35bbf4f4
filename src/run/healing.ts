import type { Services } from '../activities/services.js';
import { waitingResults } from '../board/results.js';

/** Called once a worker is polling. Gives what to call before that worker stops. */
export async function startHealing(
  { client, project, settings }: Services,
  options: { standing: boolean },
): Promise<() => Promise<void>> {
  void options;
  if ((await waitingResults(project.board)).length > 0) {
    await client.workflow.execute('land', { taskQueue: settings.taskQueue, workflowId: `land-${Date.now()}` });
  }
  return async () => {};
}
