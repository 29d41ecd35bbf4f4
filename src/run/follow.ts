import { setTimeout as sleep } from 'node:timers/promises';
import { candidates, tasksAtWork } from '../board/selection.js';
import type { Project } from '../project/project.js';
import type { Context } from './context.js';

const POLL_MS = 250;
/** A swarm that is at rest for this many polls has nothing left to try. */
const QUIET_POLLS = 8;
/** One that leaves goals untouched for this long is paused, or has settings that keep it from them. */
const IDLE_POLLS = 80;

async function hasWork({ settings }: Context, { board, scope }: Project): Promise<boolean> {
  const pools = settings.recovery ? (['viable', 'parked'] as const) : (['viable'] as const);
  for (const pool of pools) if ((await candidates(board, pool, { scope, limit: 1 })).length > 0) return true;
  return false;
}

/** Waits beside another command's swarm until that is at rest, or until `takeOver` gives something. */
export async function follow<T>(
  context: Context,
  project: Project,
  signal: AbortSignal,
  takeOver: () => T | undefined = () => undefined,
): Promise<T | undefined> {
  for (let quiet = 0; !signal.aborted; await sleep(POLL_MS)) {
    const taken = takeOver();
    if (taken !== undefined) return taken;
    quiet = (await tasksAtWork(project.board)).length === 0 ? quiet + 1 : 0;
    if (quiet >= IDLE_POLLS || (quiet >= QUIET_POLLS && !(await hasWork(context, project)))) break;
  }
  return undefined;
}
