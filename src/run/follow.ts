import { setTimeout as sleep } from 'node:timers/promises';
import { candidates, tasksAtWork } from '../board/goals/selection.js';
import { UsageError } from '../core/errors.js';
import type { Project } from '../project/project.js';
import type { Context } from './context.js';

const POLL_MS = 250;
/** A swarm with no task at work for this many polls has nothing left to try. */
const QUIET_POLLS = 8;
/** One that leaves viable goals untouched for this long is paused, or keeps to other goals. */
const IDLE_POLLS = 120;

/** Waits while another command's swarm works. Gives false when that has nothing left to try, and true if `takeOver` does. */
export async function follow(
  { settings }: Context,
  { board, scope }: Project,
  signal: AbortSignal,
  takeOver: () => boolean | Promise<boolean>,
): Promise<boolean> {
  const has = async (pool: 'viable' | 'parked'): Promise<boolean> =>
    (await candidates(board, pool, { scope, limit: 1 })).length > 0;
  for (let quiet = 0; !signal.aborted; await sleep(POLL_MS)) {
    if (await takeOver()) return true;
    quiet = (await tasksAtWork(board)).length === 0 ? quiet + 1 : 0;
    if (quiet < QUIET_POLLS) continue;
    if (await has('viable')) {
      if (quiet < IDLE_POLLS) continue;
      throw new UsageError('Another command serves this project, and is not taking these goals. Stop or resume it.');
    }
    // Parked goals get a little longer, and no more, since the other command's recovery may be off.
    if (!settings.recovery || quiet >= 2 * QUIET_POLLS || !(await has('parked'))) break;
  }
  return false;
}
