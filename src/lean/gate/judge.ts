import type { ConstantRef } from '../../core/goal/declaration.js';
import { Candidate, type Rewrite, type Rules } from './candidate.js';
import { Interrupted } from './channel.js';
import { contains, type Unit } from './command.js';
import { compare } from './compare.js';
import { constantsOf } from './openings.js';
import type { Original } from './original.js';
import { Replay } from './replay.js';
import { Support } from './support.js';
import type { Step } from './version.js';

/** Lean ended while it was at work on the reply's own text. */
export class CandidateCrash extends Interrupted {}

/** The sandbox reports a signal as 128 plus its number. A kill or a termination comes from outside. */
const OWN_DOING = /\((?:SIG(?:ILL|ABRT|SEGV)|132|134|139)\)|stack overflow|out of memory|PANIC/i;

export interface Judged {
  candidate: Candidate;
  replay: Replay;
  support: Support;
  filled: (Rewrite & { restsOn: ConstantRef[] })[];
}

async function audit(candidate: Candidate, rules: Rules): Promise<Judged> {
  const { original, station, rewrites, added, assumed } = candidate;
  const auditor = await station.auditor();
  const written = [...new Set([...assumed, ...added, ...rewrites.map(({ step }) => step)])];
  // The kernel repeats work that the compiler's deadline has already bounded.
  const spent = candidate.steps.reduce((sum, step) => sum + step.seconds, 0);
  const budget = { seconds: rules.seconds * Math.max(1, rewrites.length) + 3 * spent, signal: station.signal };
  const { through } = candidate.shared!;
  const replay = new Replay(auditor, candidate, original.ledger, through, budget);
  await replay.load(written);
  const before = new Replay(auditor, original, original.ledger, through, station.generous());
  await compare(candidate, { version: original, replay: before }, { version: candidate, replay });
  const support = new Support(candidate, replay);
  const restsOn = (step: Step, unit: Unit): Promise<ConstantRef[]> => {
    const holders = [...step.constants.values()].filter(({ sorries }) => sorries.some((at) => contains(unit, at)));
    const names = [...constantsOf(step, unit), ...holders].flatMap(({ name, safe }) => (safe ? [name] : []));
    return support.of(names, step);
  };
  for (const step of added) for (const unit of step.command.units) await restsOn(step, unit);
  const filled = [];
  for (const rewrite of rewrites) filled.push({ ...rewrite, restsOn: await restsOn(rewrite.step, rewrite.unit) });
  return { candidate, replay, support, filled };
}

/** Every check that is common to all replies. Throws `Refusal` or `Interrupted`. */
export async function judge(original: Original, text: string, rules: Rules): Promise<Judged> {
  // The auditor loads its imports while the compiler works. A failure is met when it is next asked for.
  original.station.auditor().catch(() => {});
  await original.step(rules.through?.index ?? Infinity);
  try {
    const candidate = new Candidate(original, text, rules);
    await candidate.compile();
    return await audit(candidate, rules);
  } catch (error) {
    const isOverflow = error instanceof Interrupted && OWN_DOING.test(error.message);
    throw isOverflow ? new CandidateCrash(error.verdict) : error;
  }
}
