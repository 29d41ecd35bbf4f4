import { indent } from '../../../core/leanText/text.js';
import { enumerate, type Enumeration } from '../algebra/residues.js';
import { isWhole, numberType } from '../algebra/types.js';
import { fresh, partsOf, propositions, takenIn, type GoalState } from '../term/goal.js';
import { print } from '../term/print.js';
import { numeral, operator, sides, subterms, valueOf, type Term } from '../term/term.js';
import { Ring } from '../algebra/ring.js';
import type { Method, ProofStep } from './method.js';

/** The moduli by which an equation is tried. */
const MODULI = [2, 3, 4, 5, 7, 8, 9, 11, 13, 16, 17, 19, 25, 27].map(BigInt);
/** Up to this many cases, a modulus is not worth factoring. */
const FEW_CASES = 64;

function primePowers(value: bigint): bigint[] {
  const powers: bigint[] = [];
  let rest = value;
  for (let prime = 2n; prime * prime <= rest && prime < 2000n; prime++) {
    let power = 1n;
    for (; rest % prime === 0n; rest /= prime) power *= prime;
    if (power > 1n) powers.push(power);
  }
  return rest > 1n ? [...powers, rest] : powers;
}

function direct(goal: GoalState, target: Term): Enumeration | undefined {
  let found = enumerate(goal, target, undefined, false) ?? enumerate(goal, target);
  const hasEquation = propositions(goal).some((term) =>
    subterms(term).some((part) => sides(part, '=', '≠') && isWhole(part, goal)),
  );
  for (const modulus of hasEquation ? MODULI : []) found ??= enumerate(goal, target, modulus);
  return found;
}

/** The same claim by each prime power of its modulus. */
function factored(goal: GoalState, target: Term): Term[] {
  const type = numberType(target, goal);
  const [left, right] = sides(target, '∣', '=') ?? [];
  if (!left || !right) return [];
  if (target.head === '∣')
    return primePowers(valueOf(left) ?? 1n).map((power) => operator('∣', numeral(power, type), right));
  const [value, modulus] = sides(left, '%') ?? [];
  const remainder = valueOf(right);
  const other = right.head === '%' ? right.args[0]! : right;
  if (!value || !modulus || (remainder === undefined && other === right)) return [];
  return primePowers(valueOf(modulus) ?? 1n).map((power) => {
    const by = (part: Term): Term => operator('%', part, numeral(power, type));
    return operator('=', by(value), remainder === undefined ? by(other) : numeral(remainder % power, type));
  });
}

function byFactors(goal: GoalState, target: Term): Enumeration | undefined {
  const claims = factored(goal, target);
  const parts = claims.map((claim) => direct(goal, claim));
  if (parts.length < 2 || !parts.every((part) => part !== undefined)) return undefined;
  const taken = takenIn(goal);
  const names = claims.map((claim) =>
    fresh(taken, `mod${(claim.head === '∣' ? claim.args[0]! : claim.args[0]!.args[1]!).head}`),
  );
  const lines = parts.map(
    (part, at) => `have ${names[at]} : ${print(claims[at]!)} := by\n${indent(part.lines.join('\n'), 2)}`,
  );
  const join = numberType(target, goal) === 'Nat' ? 'Nat.lcm_dvd' : 'Int.coe_lcm_dvd';
  const joined = names.reduce((a, b) => `${join} ${a.includes(' ') ? `(${a})` : a} ${b}`);
  const value = target.args[0]!.args[0];
  lines.push(
    ...(target.head === '∣'
      ? [`exact ${joined}`]
      : [`generalize ${print(value!)} = ${fresh(taken, 'a')} at *`, 'omega']),
  );
  return {
    rules: new Map(parts.flatMap(({ rules }) => [...rules])),
    lines,
    cases: parts.reduce((sum, { cases }) => sum + cases, 0),
  };
}

function scriptFor(goal: GoalState, target: Term): string | undefined {
  const whole = direct(goal, target);
  const found = whole && whole.cases <= FEW_CASES ? whole : (byFactors(goal, target) ?? whole);
  return found && [...found.rules.values(), ...found.lines].join('\n');
}

/** Settles claims about remainders by trying every residue, and shows that a division by a constant is exact. */
export const residues: Method = {
  cost: 0.7,
  propose({ goal }) {
    if (
      !propositions(goal).some((term) => subterms(term).some((part) => part.form === 'number' && isWhole(part, goal)))
    )
      return [];
    const script = scriptFor(goal, goal.target);
    if (script) return [{ tactic: script, kind: 'closer', cost: 0.7, seconds: 4 }];
    const ring = new Ring(goal);
    const exact = partsOf(goal, (term) => term.head === '/' && isWhole(term, goal)).flatMap((division) => {
      const [value, divisor] = division.args as [Term, Term];
      const claim = operator('∣', divisor, value);
      const known = propositions(goal).some((term) => print(term) === print(claim));
      if (known || !valueOf(divisor) || ring.read(value, numberType(division, goal)!).degree < 2) return [];
      const proof = scriptFor(goal, claim);
      return proof ? `have : ${print(claim)} := by\n${indent(proof, 2)}` : [];
    });
    const step: ProofStep = { tactic: exact.join('\n'), kind: 'move', cost: 0.85, childCost: 0, seconds: 3 };
    return exact.length > 0 ? [step] : [];
  },
};
