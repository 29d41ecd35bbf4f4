import { sleep } from '@temporalio/workflow';
import { StartInput } from '../core/cycle/inputs.js';
import { parseInput } from './failures.js';
import { local } from './steps.js';

const FIRST_POLL_MS = 250;
const LAST_POLL_MS = 4000;
/** From this pause on, it also asks whether the cycles have ended. */
const LATE_MS = 1000;

/**
 * Starts a share of a large swarm's cycles. It ends when each has claimed its goal or ended, since from then on the
 * board keeps the swarm from offering that goal again.
 */
export async function startCycles(input: unknown): Promise<void> {
  const { cycles: all } = parseInput(StartInput, input, 'it none by hand: the swarm starts this workflow');
  await local.startEach(all);
  let cycles = all.map(({ goal, workflowId }) => ({ goal, workflowId }));
  for (let pause = FIRST_POLL_MS; cycles.length > 0; pause = Math.min(2 * pause, LAST_POLL_MS)) {
    await sleep(pause);
    const goals = await local.yetToClaim({ cycles, askTemporal: pause >= LATE_MS });
    cycles = cycles.filter(({ goal }) => goals.includes(goal));
  }
}
