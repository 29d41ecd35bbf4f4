import { WHILE_IT_EXISTS, type Hold } from '../board/goals/foreignHolds.js';
import { inlineBlock, parseRecord, renderRecord } from '../records/aisp.js';
import { isCount, isId, toTimestamp } from '../records/values.js';

export const CLAIMS_BRANCH = 'claims';

const TTL = { usual: 7200, max: 86_400 };
/** The least that the protocol allows, so that a swarm which dies frees its goals soon. */
export const OUR_TTL_SECONDS = 600;

export interface ClaimRecord extends Hold {
  /** When it was made or last renewed. */
  since: number;
}

export const claimPath = (goal: string, agent: string): string => `claims/${goal}.${agent}.aisp`;

export function renderClaim(goal: string, agent: string, now: number): string {
  const ts = toTimestamp(new Date(now).toISOString());
  return renderRecord('claim', `${goal}.${agent}`, ts, [
    inlineBlock('Ω:Claim', { goal, agent }),
    inlineBlock('Σ:Times', { ts, ttl: OUR_TTL_SECONDS }),
  ]);
}

/** The file's name says whose claim it is. A claim whose time cannot be read would never lapse, so it is ignored. */
export function readClaim(path: string, text: string): ClaimRecord[] {
  const [, goal, holder] = /^claims\/([^./]+)\.([^/]+)\.aisp$/.exec(path) ?? [];
  const { fields } = parseRecord(text);
  const since = Date.parse(fields.get('ts') ?? '');
  if (!isId(goal) || Number.isNaN(since)) return [];
  const ttl = isCount(fields.get('ttl')) ? Math.min(Number(fields.get('ttl')), TTL.max) : TTL.usual;
  return [{ goal: goal!, holder: holder!.replace(/\p{Cc}/gu, '?'), since, until: since + ttl * 1000 }];
}

/** The goals whose proofs other agents have queued on branches. */
export function queuedHolds(branches: Iterable<string>): Hold[] {
  return [...branches].flatMap((branch) => {
    const goal = /^queued\/prove\/([^/]+)\//.exec(branch)?.[1];
    return isId(goal) ? { goal: goal!, holder: `the branch ${branch}`, until: WHILE_IT_EXISTS } : [];
  });
}
