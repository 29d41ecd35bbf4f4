import { cheapCandidates, filesWithCheapDue, oneFileEach } from '../board/goals/cheapPass.js';
import { goalGroups, poolsOf } from '../board/goals/overview.js';
import { candidates, claimable, idleReason, poolSize, tasksAtWork, type PoolQuery } from '../board/goals/selection.js';
import { lastEventId } from '../board/history/events.js';
import type { Board } from '../board/schema.js';
import { saveSwarmState } from '../board/tasks/swarmState.js';
import { liveCapacity } from '../board/tasks/workers.js';
import type { Pool } from '../core/cycle/affinity.js';
import type { Plan, PlanRequest, Pools, SelectRequest, Selection } from '../core/cycle/cycle.js';
import { cheapRung } from '../core/cycle/ladder.js';
import type { Services } from './services.js';

/** Chooses a goal from one pool. Changes nothing. */
export async function select({ project, settings }: Services, request: SelectRequest): Promise<Selection> {
  const { board, scope } = project;
  const { pool, goal, offered, byHand } = request;
  if (goal !== undefined) return { kind: 'goal', goal };
  const among = offered === undefined ? undefined : [offered];
  const [best] = await candidates(board, pool, { scope, among, withHandled: byHand && pool === 'parked', limit: 1 });
  if (best !== undefined) return { kind: 'goal', goal: best };
  if (pool === 'parked') return { kind: 'none', reason: 'Idle: nothing left to recover.', recover: false };

  const reason = await idleReason(board, scope);
  const parked = settings.recovery ? await candidates(board, 'parked', { scope, among, limit: 1 }) : [];
  return { kind: 'none', reason, recover: parked.length > 0 };
}

export async function unclaimedAmong(board: Board, among: string[]): Promise<string[]> {
  if (among.length === 0) return [];
  return (await claimable(board, 'both', { scope: '', among }).select('id').execute()).map(({ id }) => id);
}

/** A standing swarm with more slots than this divides the starting of its cycles between `startCycles` workflows. */
const UNDIVIDED_SLOTS = 32;

/** How many cycles may have been started and not yet have claimed their goals. It keeps a backlog from building in Temporal. */
const unclaimedLimit = (slots: number): number => Math.min(1000, Math.max(200, Math.floor(slots / 10)));

/** How many of each pool's goals the `pools` query lists. */
const SHOWN = 10;

async function countPools(board: Board, query: PoolQuery): Promise<Pools> {
  const sizes = poolsOf(await goalGroups(board, query.scope));
  async function count(pool: Pool): Promise<Pools[Pool]> {
    const next = await candidates(board, pool, { ...query, limit: SHOWN });
    const isFull = next.length >= Math.min(SHOWN, sizes[pool]);
    const others = isFull ? [] : await candidates(board, pool, { ...query, withHandled: true, limit: SHOWN });
    const first = [...new Set([...next, ...others])].slice(0, SHOWN);
    return { count: sizes[pool], claimable: await poolSize(board, pool, query), first };
  }
  return { viable: await count('viable'), parked: await count('parked') };
}

async function hasOneGoal(board: Board, query: PoolQuery): Promise<boolean> {
  const first = (pool: Pool): Promise<string[]> => candidates(board, pool, { ...query, limit: 2 });
  return (await first('viable')).length + (await first('parked')).length === 1;
}

/** Tells the swarm how many cycles it may start, and on which goals. Changes no goal or task. */
export async function plan({ project, settings, jobs }: Services, request: PlanRequest): Promise<Plan> {
  const { board, scope } = project;
  const { running, except, census } = request;
  const only = request.only ?? (await project.focus?.())?.map(({ goal }) => goal);
  const { workers, slots } = await liveCapacity(board, settings.leaseSeconds);
  const isDivided = request.state?.standing && slots > UNDIVIDED_SLOTS;
  const divided = isDivided ? { lastSaved: await lastEventId(board, 'result:saved') } : undefined;
  // One slow claim keeps all the goals of its `startCycles` in `running`, though their cycles may have ended.
  const started = divided ? await unclaimedAmong(board, running) : running;
  // Read second, so that a goal which is claimed between the two reads is in both lists, and not in neither.
  const inFlight = await tasksAtWork(board);
  const busy = new Set([...started, ...inFlight]);
  const unclaimed = busy.size - inFlight.length;
  const free = Math.max(0, Math.min(Math.max(1, slots) - busy.size, unclaimedLimit(slots) - unclaimed));
  const pools = census ? await countPools(board, { scope, under: only }) : undefined;
  if (census && request.state) {
    const { recovery, sessionHours, leaseSeconds } = settings;
    const partial = scope !== '' || only !== undefined;
    await saveSwarmState(board, {
      ...request.state,
      cycles: running.length,
      partial,
      recovery,
      sessionHours,
      leaseSeconds,
    });
  }
  const answer = (offers: string[]): Plan => ({
    free,
    offers: offers.slice(0, free),
    inFlight: inFlight.length,
    pools,
    divided,
  });
  if (free === 0) return answer([]);

  // A running cycle may not have claimed its goal yet. Until it has, that goal still counts as viable work.
  const query = { scope, under: only, limit: free + running.length + except.length };
  const passedOver = new Set([...running, ...except]);
  const available = (goals: string[]): string[] => goals.filter((goal) => !passedOver.has(goal));
  const viable = await candidates(board, 'viable', query);
  if (request.cheapFirst && !project.isQueue && cheapRung(settings.budget)) {
    // A divided swarm knows its cycles only until they have claimed their goals.
    const cycles = divided ? [...busy] : running;
    const owed = settings.recovery ? 'both' : 'viable';
    const due = available(await cheapCandidates(board, owed, query));
    // A goal that keeps no other waiting needs no cycle for its cheap attempt, since its ladder starts with one.
    const isAlone = due.length === 1 && cycles.length === 0 && (await hasOneGoal(board, query));
    if (due.length > 0 && !isAlone) {
      const spread = { running: cycles, except, jobs: jobs * Math.max(1, workers) };
      return { ...answer((await oneFileEach(board, owed, query, spread)) ?? due), cheap: true, selected: true };
    }
    if ((await filesWithCheapDue(board, cycles)).length > 0) return answer([]);
  }
  if (viable.length > 0 || !settings.recovery) return { ...answer(available(viable)), selected: true };
  return answer(available(await candidates(board, 'parked', query)));
}
