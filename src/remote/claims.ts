import { setTimeout as sleep } from 'node:timers/promises';
import { foreignHolder, replaceHolds } from '../board/goals/foreignHolds.js';
import { awaitingMerge } from '../board/tasks/reviews.js';
import type { Board } from '../board/schema.js';
import { readGoalRow } from '../board/goals/selection.js';
import { tasksInFlight } from '../board/tasks/tasks.js';
import { coalesced } from '../core/coalesce.js';
import type { Draft } from '../git/tree.js';
import { warnOnce } from '../tools/timers.js';
import {
  claimPath,
  CLAIMS_BRANCH,
  OUR_TTL_SECONDS,
  queuedHolds,
  readClaim,
  renderClaim,
  type ClaimRecord,
} from './claimRecords.js';
import type { Mirror } from './mirror.js';

/** Tells agents outside the swarm which goals it is working on. */
export interface Claims {
  /** The first push wins. Gives the holder if that is another agent, and throws if the remote cannot say. Safe to repeat. */
  publish(goal: string): Promise<string | undefined>;
  /** Never throws: a claim that cannot be withdrawn now is cleared later, or lapses. */
  withdraw(goal: string): Promise<void>;
  /** Refreshes the mirror, and puts other agents' claims and queued branches on the board. Pushes nothing. */
  refresh(): Promise<unknown>;
  /** Renews the claims on goals in flight, and clears those left over. Never throws. */
  renew(): Promise<void>;
}

const RENEW_AFTER_MS = (OUR_TTL_SECONDS * 1000) / 2;
/** Gives a claim that is due up to three tries at renewal before it lapses. */
export const RENEW_EVERY_MS = RENEW_AFTER_MS / 3;
const MAX_RACES = 12;

/** All the pods of a swarm claim as one agent, since the board already keeps them apart. */
export function openClaims(board: Board, mirror: Mirror, agent: string, report: (line: string) => void): Claims {
  const { repo } = mirror;
  let cached: { tip: string | undefined; claims: ClaimRecord[] } = { tip: undefined, claims: [] };
  let asked = new Map<string, 'publish' | 'withdraw'>();

  async function claimsAt(tip: string | undefined): Promise<ClaimRecord[]> {
    if (tip === undefined) return [];
    if (tip === cached.tip) return cached.claims;
    await mirror.ensureCommit(tip, 'claims');
    const tree = repo.tree(tip);
    const files = (await tree.list('claims')).map(async (path) => readClaim(path, (await tree.read(path))!));
    return (cached = { tip, claims: (await Promise.all(files)).flat() }).claims;
  }

  const refresh = coalesced(async () => {
    const heads = await mirror.refresh();
    const tip = heads.get(CLAIMS_BRANCH);
    const claims = await claimsAt(tip);
    const theirs = claims.filter(({ holder, until }) => holder !== agent && until >= Date.now());
    await replaceHolds(board, 'git', [...theirs, ...queuedHolds(heads.keys())]);
    return { tip, ours: claims.filter(({ holder }) => holder === agent) };
  });

  async function rivalFor(goal: string): Promise<string | undefined> {
    const proved = (await readGoalRow(board, goal))?.outcome === 'proved';
    return proved ? 'an agent that has proved it' : foreignHolder(board, goal);
  }

  /** Claims each goal that is in flight or asked for, and drops our other claims. Gives who holds those that it cannot claim. */
  async function reconcile(draft: Draft, ours: ClaimRecord[], batch: typeof asked): Promise<Map<string, string>> {
    const wanted = new Set((await tasksInFlight(board)).map((task) => task.goal));
    for (const goal of await awaitingMerge(board)) wanted.delete(goal);
    for (const [goal, verb] of batch) if (verb === 'publish') wanted.add(goal);
    const fresh = new Set(ours.filter(({ since }) => Date.now() - since < RENEW_AFTER_MS).map(({ goal }) => goal));
    for (const { goal } of ours) {
      if (!wanted.has(goal) && (batch.has(goal) || !fresh.has(goal))) draft.remove(claimPath(goal, agent));
    }
    const rivals = new Map<string, string>();
    for (const goal of [...wanted].filter((one) => !fresh.has(one))) {
      const rival = await rivalFor(goal);
      if (rival === undefined) draft.write(claimPath(goal, agent), renderClaim(goal, agent, Date.now()));
      else rivals.set(goal, rival);
    }
    return rivals;
  }

  /** One push serves all the cycles that have asked since the last. */
  const flush = coalesced(async (): Promise<Map<string, string>> => {
    const batch = asked;
    asked = new Map();
    let refused: { tip: string; error: unknown } | undefined;
    for (let race = 1; ; race++) {
      const { tip, ours } = await refresh();
      if (tip === undefined) return new Map();
      if (refused && (refused.tip === tip || race > MAX_RACES)) throw refused.error;
      const draft = repo.draft(tip);
      const rivals = await reconcile(draft, ours, batch);
      const lines = Array.from(
        batch,
        ([goal, verb]) => `${verb === 'publish' ? 'claim' : 'release'}: ${goal} ${agent}`,
      );
      const commit = await repo.stage(
        draft,
        lines.length === 1 ? lines[0]! : `claims: ${agent}\n\n${lines.join('\n')}`,
      );
      try {
        if (commit) await mirror.push(commit, CLAIMS_BRANCH);
        return rivals;
      } catch (error) {
        refused = { tip, error };
        await sleep(Math.random() * 100 * race);
      }
    }
  });

  const mayHaveBranch = (): boolean => mirror.heads?.has(CLAIMS_BRANCH) ?? true;
  const warn = warnOnce(report, 'The claims on the remote could not be renewed or withdrawn');
  const renew = async (): Promise<void> => void (mayHaveBranch() && (await flush().catch(warn)));
  return {
    refresh,
    renew,
    async publish(goal) {
      if (!mayHaveBranch()) return undefined;
      asked.set(goal, 'publish');
      return (await flush()).get(goal);
    },
    async withdraw(goal) {
      if (mayHaveBranch() && asked.get(goal) !== 'publish') asked.set(goal, 'withdraw');
      await renew();
    },
  };
}
