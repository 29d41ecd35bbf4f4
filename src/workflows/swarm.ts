import { condition, continueAsNew, defineQuery, defineSignal, setHandler, workflowInfo } from '@temporalio/workflow';
import { SwarmInput, type Pools, type SwarmResult } from '../core/cycle/cycle.js';
import { RunningCycles } from './runningCycles.js';
import { faultSignal, parseInput } from './failures.js';
import { planning } from './steps.js';

/** Start no more cycles until `resume`. Running ones go on. */
export const pauseSignal = defineSignal('pause');
export const resumeSignal = defineSignal('resume');
/** Start no more cycles, and end when the running ones have. */
export const stopSignal = defineSignal('stop');
export const poolsQuery = defineQuery<Partial<Pools> & { running: string[]; paused: boolean }>('pools');

/** The board is the only news of cycles that this execution did not start, of new goals and of new workers. */
const FIRST_POLL_MS = 250;
const LAST_POLL_MS = 2000;
const CENSUS_MS = 5000;

/** Starts prove cycles, up to the capacity of the live workers, until there is nothing left to try. */
export async function swarm(input: unknown = {}): Promise<SwarmResult> {
  const state = parseInput(SwarmInput, input, 'no input');
  const crew = new RunningCycles(state);
  let pools: Pools | undefined;
  let counted = 0;
  let pause = FIRST_POLL_MS;
  let interrupted = false;
  setHandler(pauseSignal, () => void (state.paused = true));
  setHandler(resumeSignal, () => void (state.paused = false));
  setHandler(stopSignal, () => void (interrupted = true));
  setHandler(faultSignal, (fault) => crew.note(fault));
  setHandler(poolsQuery, () => ({ ...pools, running: [...crew.running], paused: state.paused }));
  const stopping = (): boolean => interrupted || (crew.broken && !state.standing);
  const allowed = (): number => (state.maxCycles ?? Infinity) - crew.started;

  while (!stopping() && allowed() > 0) {
    if (workflowInfo().historyLength > state.historyEvents) {
      await condition(() => crew.starting === 0);
      if (stopping()) break;
      return continueAsNew<typeof swarm>({ ...state, maxCycles: state.maxCycles && allowed() });
    }
    const seen = crew.ended;
    const census = Date.now() - counted >= CENSUS_MS;
    const plan = await planning.plan({ running: [...crew.running], except: crew.resting(), only: state.only, census });
    if (plan.pools) [pools, counted] = [plan.pools, Date.now()];
    const held = state.paused || crew.broken || interrupted;
    const goals = held ? [] : state.named.length > 0 ? state.named.splice(0, plan.free) : plan.offers;
    for (const goal of goals.slice(0, allowed())) void crew.run(goal);

    const idle = crew.running.size === 0 && plan.inFlight === 0;
    if (idle && crew.ended === seen && !held && !state.standing) break;
    const inFlux = plan.inFlight !== crew.running.size;
    pause = goals.length > 0 ? FIRST_POLL_MS : Math.min(LAST_POLL_MS, Math.ceil(pause * 1.3));
    await condition(() => crew.ended > seen || stopping(), inFlux ? pause : LAST_POLL_MS);
  }
  await condition(() => crew.running.size === 0);
  return {
    ended: interrupted ? 'interrupted' : crew.broken ? 'stopped' : 'finished',
    faults: state.faults.map(({ goal, reason }) => ({ goal, reason })),
  };
}
