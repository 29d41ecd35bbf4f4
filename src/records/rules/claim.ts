import { isCount, isTimestamp } from '../values.js';
import { checkFrame, checkName, expectField, shown, type Subject, type Surroundings } from './rule.js';

const TTL = { min: 600, max: 86_400 };

/** In milliseconds since the epoch, or nothing when the claim's times cannot be read. */
function expiry({ fields }: Subject): number | undefined {
  const [ts, ttl] = [fields.get('ts'), fields.get('ttl')];
  return isTimestamp(ts) && isCount(ttl) ? Date.parse(ts!) + Number(ttl) * 1000 : undefined;
}

/** The rules of the `claims` branch. Goals are known only where the main branch was given too. */
export function checkClaims(claims: Subject[], now: Date, main: Surroundings | undefined): void {
  const live = new Map<string | undefined, Subject[]>();
  for (const claim of claims) {
    checkFrame(claim, 'claim');
    checkName(claim, 'claim', ['goal', 'agent'], 'GB011', 'GB010');
    expectField(claim, 'GB011', 'ts', isTimestamp, 'a time such as 2026-06-14T11:44:53Z');
    const inRange = (ttl: string | undefined): boolean => isCount(ttl) && +ttl! >= TTL.min && +ttl! <= TTL.max;
    expectField(claim, 'GB012', 'ttl', inRange, `from ${TTL.min} to ${TTL.max}`);
    if (main) expectField(claim, 'GB016', 'goal', main.isGoal, 'a goal');
    const [end, goal] = [expiry(claim), claim.fields.get('goal') ?? claim.stem.split('.')[0]];
    if (end === undefined) continue;
    if (now.getTime() > end) claim.report('GB013', `it expired at ${new Date(end).toISOString()}`);
    else live.set(goal, [...(live.get(goal) ?? []), claim]);
  }
  for (const [goal, rivals] of live) {
    // A translation is made twice, by two agents, so a goal of unknown phase may have two.
    const most = main?.phaseOf(goal) === 'prove' ? 1 : 2;
    for (const claim of rivals) {
      const agent = claim.fields.get('agent');
      if (rivals.length > most)
        claim.report('GB014', `${shown(goal)} has ${rivals.length} live claims, of ${most} allowed`);
      if (agent && rivals.some((other) => other !== claim && other.fields.get('agent') === agent)) {
        claim.report('GB015', `${shown(agent)} has more than one live claim on ${shown(goal)}`);
      }
    }
  }
}
