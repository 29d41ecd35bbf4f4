import { isCount, isTimestamp } from '../values.js';
import { checkFrame, checkName, expectField, quoted, type RecordFile } from './rule.js';

const TTL = { min: 600, max: 86_400 };
/** A translation is made twice, by two agents, and this branch does not say which goals are to be translated. */
const MAX_LIVE = 2;

/** In milliseconds since the epoch, or nothing when the claim's times cannot be read. */
function expiry({ fields }: RecordFile): number | undefined {
  const [ts, ttl] = [fields.get('ts'), fields.get('ttl')];
  return isTimestamp(ts) && isCount(ttl) ? Date.parse(ts!) + Number(ttl) * 1000 : undefined;
}

/** The rules of the `claims` branch. */
export function checkClaims(claims: RecordFile[], now: Date): void {
  const live = new Map<string | undefined, RecordFile[]>();
  for (const claim of claims) {
    checkFrame(claim, 'claim');
    checkName(claim, 'claim', ['goal', 'agent'], 'GB011', 'GB010');
    expectField(claim, 'GB011', 'ts', isTimestamp, 'a time such as 2026-06-14T11:44:53Z');
    const inRange = (ttl: string | undefined): boolean => isCount(ttl) && +ttl! >= TTL.min && +ttl! <= TTL.max;
    expectField(claim, 'GB012', 'ttl', inRange, `from ${TTL.min} to ${TTL.max}`);
    const [end, goal] = [expiry(claim), claim.fields.get('goal') ?? claim.stem.split('.')[0]];
    if (end === undefined) continue;
    if (now.getTime() > end) claim.report('GB013', `it expired at ${new Date(end).toISOString()}`);
    else live.set(goal, [...(live.get(goal) ?? []), claim]);
  }
  for (const [goal, rivals] of live) {
    for (const claim of rivals) {
      const agent = claim.fields.get('agent');
      if (rivals.length > MAX_LIVE)
        claim.report('GB014', `${quoted(goal)} has ${rivals.length} live claims, of ${MAX_LIVE} allowed`);
      if (agent && rivals.some((other) => other !== claim && other.fields.get('agent') === agent)) {
        claim.report('GB015', `${quoted(agent)} has more than one live claim on ${quoted(goal)}`);
      }
    }
  }
}
