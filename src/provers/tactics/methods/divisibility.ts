import { indent } from '../../../core/leanText/text.js';
import { combine } from '../algebra/combine.js';
import { Polynomial } from '../algebra/polynomial.js';
import { Ring } from '../algebra/ring.js';
import { gcd, isWhole, lcm, numberType, uncast } from '../algebra/types.js';
import { fresh, hypotheses, takenIn, type GoalState, type Local } from '../term/goal.js';
import { print } from '../term/print.js';
import { named, numeral, operator, same, sides, valueOf, type Term } from '../term/term.js';
import { times, type Method, type ProofStep } from './method.js';

const MAX_GENERATORS = 5;
const MAX_BEZOUT_DEGREE = 16;

const relations = (goal: GoalState, head: string): Local[] =>
  hypotheses(goal).filter(({ type }) => sides(type, head) && isWhole(type, goal));

/** A hypothesis as a polynomial that is zero, and the tactic that shows `grind` so, over integers or as it stands. */
function generator(
  ring: Ring,
  { name, type: claim }: Local,
  taken: Set<string>,
): { value: Polynomial; open(cast: boolean): string[] } {
  const type = numberType(claim, ring.goal)!;
  const lifts = (cast: boolean): boolean => cast && type === 'Nat';
  if (claim.head === '=') {
    return {
      value: ring.difference(claim, type),
      open: (cast) => (lifts(cast) ? [`have := congrArg (Nat.cast : Nat → Int) ${name}`] : []),
    };
  }
  const factor = fresh(taken, 'k');
  const value = ring
    .read(claim.args[1]!, type)
    .minus(ring.read(claim.args[0]!, type).times(ring.atom(named(factor), 'Int')));
  const source = (cast: boolean): string => (lifts(cast) ? `Int.natCast_dvd_natCast.mpr ${name}` : name);
  return { value, open: (cast) => [`obtain ⟨${factor}, ${fresh(taken, `h${factor}`)}⟩ := ${source(cast)}`] };
}

/** Gives the quotient, whose product `grind` checks. Among naturals, it goes through the integers if it must subtract. */
function witness(ring: Ring, claim: Term, quotient: Polynomial, used: ReturnType<typeof generator>[]): string {
  const natural = numberType(claim, ring.goal) === 'Nat';
  const cast = natural && (quotient.hasNegative || used.length > 0);
  const pair = `⟨${print(ring.write(quotient, natural && !cast ? 'Nat' : 'Int'))}, by grind⟩`;
  return [
    ...used.flatMap(({ open }) => open(cast || !natural)),
    `exact ${cast ? 'Int.natCast_dvd_natCast.mp ' : ''}${pair}`,
  ].join('\n');
}

function byDivision(goal: GoalState): string | undefined {
  const ring = new Ring(goal);
  const type = numberType(goal.target, goal)!;
  const [divisor, dividend] = goal.target.args.map((side) => ring.read(side, type)) as [Polynomial, Polynomial];
  const taken = takenIn(goal);
  const given = [...relations(goal, '='), ...relations(goal, '∣')]
    .slice(-MAX_GENERATORS)
    .map((local) => generator(ring, local, taken));
  for (const [used, slack] of [
    [[], 0],
    [given, 0],
    [given, 1],
  ] as const) {
    if (used.length === 0 && slack > 0) break;
    const values = used.map(({ value }) => value);
    const degree = Math.max(dividend.degree, ...values.map((value) => value.degree)) + slack;
    const multipliers = combine(dividend, [...values, divisor], degree);
    const quotient = multipliers?.at(-1);
    if (quotient?.denominator === 1n)
      return witness(
        ring,
        goal.target,
        quotient,
        used.filter((_, at) => multipliers![at]!.terms.size > 0),
      );
  }
  return undefined;
}

/** What divides some polynomials divides a constant that they combine to. */
function byBezout(goal: GoalState, divisor: Term, facts: Local[]): string | undefined {
  const ring = new Ring(goal);
  const type = numberType(facts[0]!.type, goal)!;
  const values = [...facts.map((fact) => fact.type.args[1]!), divisor].map((term) => ring.read(term, type));
  const degrees = values.map((value) => value.degree);
  const most = Math.min(
    degrees.reduce((a, b) => a + b),
    MAX_BEZOUT_DEGREE,
  );
  // A divisor that is a variable of its own adds nothing to the combination.
  const useful = values.at(-1)!.atoms.some((atom) => values.slice(0, -1).some(({ atoms }) => atoms.includes(atom)));
  const generators = useful ? values : values.slice(0, -1);
  let multipliers: Polynomial[] | undefined;
  for (let degree = Math.max(...degrees); !multipliers && degree <= most; degree++)
    multipliers = combine(Polynomial.of(''), generators, degree);
  if (!multipliers) return undefined;
  const constant = multipliers.reduce((common, { denominator }) => lcm(common, denominator), 1n);
  if (facts.some((fact) => gcd(valueOf(fact.type.args[1]!) ?? 0n, constant) === valueOf(fact.type.args[1]!)))
    return undefined;
  const taken = takenIn(goal);
  const used = facts.map((fact) => generator(ring, fact, taken));
  const cofactors = [...ring.atoms.slice(-facts.length).map(({ symbol }) => Polynomial.of(symbol)), Polynomial.of('')];
  const quotient = multipliers.reduce(
    (sum, multiplier, at) => sum.plus(multiplier.times(cofactors[at]!)),
    new Polynomial(),
  );
  const natural = uncast(divisor);
  const claim = operator('∣', natural ?? divisor, numeral(constant, natural ? 'Nat' : type));
  return `have ${fresh(taken, 'hd')} : ${print(claim)} := by\n${indent(witness(ring, claim, quotient.scaled(constant), used), 2)}`;
}

/** Finds the quotient for a claim of divisibility, and the constants that common divisors divide. */
export const divisibility: Method = {
  cost: 0.6,
  propose({ goal, history }) {
    const steps: ProofStep[] = [];
    const quotient = sides(goal.target, '∣') && isWhole(goal.target, goal) ? byDivision(goal) : undefined;
    if (quotient) steps.push({ tactic: quotient, kind: 'closer', cost: 0.6, seconds: 2 });
    const facts = relations(goal, '∣').filter(({ type }) => valueOf(type.args[0]!) === undefined);
    for (const [at, fact] of facts.entries()) {
      const divisor = fact.type.args[0]!;
      const sharing = facts.filter(({ type }) => same(type.args[0]!, divisor));
      const tactic =
        facts.indexOf(sharing[0]!) === at &&
        times(history, 'bezout', 'divisors') === 0 &&
        byBezout(goal, divisor, sharing);
      if (tactic) steps.push({ tactic, kind: 'move', tags: ['bezout'], cost: 0.7, childCost: 0, seconds: 2 });
    }
    return steps;
  },
};
