import {
  condition,
  continueAsNew,
  defineSignal,
  executeChild,
  ParentClosePolicy,
  setHandler,
  uuid4,
  workflowInfo,
} from '@temporalio/workflow';
import { FAILURE, SwarmInput, type CycleInput, type SwarmResult } from '../core/cycle.js';
import { parseInput, rootFailure } from './failures.js';
import { proveCycle } from './proveCycle.js';
import { planning } from './steps.js';

/** Start no more cycles, and end when the running ones have. */
export const stopSignal = defineSignal('stop');

/** One cycle's fault may be its goal's doing. This many in a row are the machine's. */
const FAULTS_TO_STOP = 2;
/** While cycles that it did not start are in flight, the board is its only news of them. */
const POLL_MS = 500;
const IDLE_POLL_MS = 5000;

/** Starts prove cycles, up to the capacity of the live workers, until there is nothing left to try. */
export async function swarm(input: unknown = {}): Promise<SwarmResult> {
  const state = parseInput(SwarmInput, input, 'no input');
  const running = new Set<string>();
  let ended: SwarmResult['ended'] | undefined;
  let started = 0;
  let news = 0;
  let faultsInRow = 0;
  setHandler(stopSignal, () => void (ended ??= 'interrupted'));

  async function runCycle(goal: string): Promise<void> {
    const request: CycleInput = state.only ? { goal } : { offered: goal };
    running.add(goal);
    started++;
    try {
      const workflowId = `prove-${goal}-${uuid4().slice(0, 6)}`;
      await executeChild(proveCycle, { workflowId, args: [request], parentClosePolicy: ParentClosePolicy.ABANDON });
      faultsInRow = 0;
    } catch (error) {
      const { type, message } = rootFailure(error);
      state.faults.push({ goal, reason: message });
      if (type === FAILURE.fatal || ++faultsInRow >= FAULTS_TO_STOP) ended ??= 'stopped';
    } finally {
      running.delete(goal);
      news++;
    }
  }

  while (!ended) {
    const allowed = (state.maxCycles ?? Infinity) - started;
    if (allowed <= 0) break;
    if (started >= state.cyclesPerExecution || workflowInfo().continueAsNewSuggested) {
      // A child that has been asked for in this task must have started before its parent may go.
      await condition(() => running.size === 0, POLL_MS);
      if (ended) break;
      return continueAsNew<typeof swarm>({ ...state, maxCycles: state.maxCycles && allowed });
    }
    const seen = news;
    const except = state.faults.map((fault) => fault.goal);
    const { free, offers, inFlight } = await planning.plan({ running: [...running], except, only: state.only });
    const goals = (state.named.length > 0 ? state.named.splice(0, free) : offers).slice(0, allowed);
    if (!ended) for (const goal of goals) void runCycle(goal);
    if (running.size === 0 && inFlight === 0 && news === seen && !state.standing) break;
    const idle = running.size === 0 && inFlight === 0;
    const hasNews = (): boolean => news > seen || ended !== undefined;
    await condition(hasNews, idle || goals.length === free ? IDLE_POLL_MS : POLL_MS);
  }
  await condition(() => running.size === 0);
  return { ended: ended ?? 'finished', faults: state.faults };
}
