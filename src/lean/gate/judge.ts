import type { ConstantRef } from '../../core/goal/declaration.js';
import { Candidate, type Rewrite, type Rules } from './candidate.js';
import { defaultBudget, Interrupted } from './channel.js';
import { contains, type Unit } from './command.js';
import { compare } from './compare.js';
import { constantsOf } from './openings.js';
import type { Original } from './original.js';
import { Replay } from './replay.js';
import { Support } from './support.js';
import type { Step } from './version.js';

/** How Lean ends when it runs out of stack or memory. The sandbox reports a signal as 128 plus its number. */
const OVERFLOW = /\((?:SIG(?:ILL|ABRT|SEGV)|132|134|139)\)|stack overflow|out of memory|PANIC/i;

export interface Judged {
  candidate: Candidate;
  replay: Replay;
  support: Support;
  filled: (Rewrite & { restsOn: ConstantRef[] })[];
}

async function audit(candidate: Candidate, rules: Rules): Promise<Judged> {
  const { original, rewrites, added, assumed } = candidate;
  const auditor = await original.auditor();
  const written = [...new Set([...assumed, ...added, ...rewrites.map(({ step }) => step)])];
  // The kernel repeats work that the compiler's deadline has already bounded.
  const spent = candidate.steps.reduce((sum, step) => sum + step.seconds, 0);
  const budget = { seconds: rules.seconds * Math.max(1, rewrites.length) + 3 * spent };
  const { through } = candidate.shared!;
  const replay = new Replay(auditor, candidate, original.ledger, through, budget);
  await replay.load(written);
  const before = new Replay(auditor, original, original.ledger, through, defaultBudget());
  await compare(candidate, before, replay);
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
  // The auditor loads its imports while the compiler works. If that fails, `audit` gets the error.
  original.auditor().catch(() => {});
  await original.step(rules.through?.index ?? Infinity);
  try {
    const candidate = new Candidate(original, text, rules);
    await candidate.compile();
    return await audit(candidate, rules);
  } catch (error) {
    const isOverflow = error instanceof Interrupted && OVERFLOW.test(error.message);
    // Unlike a crash, this is the reply's fault, and is not tried again.
    throw isOverflow ? new Interrupted({ ...error.verdict, cause: 'memory' }) : error;
  }
}
