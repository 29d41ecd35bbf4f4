import { compile, type Computation } from '../algebra/compute.js';
import { holdsAt, samplePoints } from '../algebra/points.js';
import { monomialsUpTo, Polynomial, type Monomial } from '../algebra/polynomial.js';
import { Ring } from '../algebra/ring.js';
import { isDense, isNumberType, tuples, type NumberType } from '../algebra/types.js';
import { hypotheses, partsOf, variables, type GoalState, type Local } from '../term/goal.js';
import { ORDERS } from '../term/notation.js';
import { print } from '../term/print.js';
import {
  apply,
  chain,
  closedSubterms,
  distinct,
  mentions,
  named,
  numeral,
  operator,
  rewrite,
  same,
  sides,
  substitute,
  subterms,
  type Term,
} from '../term/term.js';
import type { Method, ProofStep } from './method.js';

const POINTS = 8;
const MAX_TUPLES = 150_000;

interface Candidate {
  value: Polynomial;
  /** At each sample point. */
  at: bigint[];
}

/** The variables of an existential, and what must hold of them. */
export function peel(target: Term): { wanted: Local[]; body: Term } {
  if (target.head !== '∃' || target.args[0]!.form === 'operator') return { wanted: [], body: target };
  const { wanted, body } = peel(target.args[1]!);
  return { wanted: [{ name: target.bound!.name, type: target.args[0]!, role: 'data' }, ...wanted], body };
}

/** Small polynomials in the variables, simplest first. */
function* polynomials(monomials: Monomial[]): Generator<Polynomial> {
  if (monomials.length === 1)
    for (let value = 0; ; value++) yield* [Polynomial.of('', value), Polynomial.of('', -value - 1)];
  yield new Polynomial();
  function* sums(weight: number, from: number): Generator<Polynomial> {
    if (weight === 0) return yield new Polynomial();
    for (let at = from; at < monomials.length; at++) {
      for (let size = 1; size <= weight; size++) {
        for (const rest of sums(weight - size, at + 1))
          yield* [size, -size].map((factor) => rest.plus(Polynomial.of(monomials[at]!, factor)));
      }
    }
  }
  for (let weight = 1; ; weight++) yield* sums(weight, 0);
}

function search(
  ring: Ring,
  wanted: Local[],
  given: Local[],
  holds: Computation,
  bilinear: boolean,
): Term[] | undefined {
  const points = samplePoints(ring.goal, given, POINTS);
  const symbols = given.map(({ name, type }) => ring.atom(named(name), type.head as NumberType).leading!);
  const monomials = monomialsUpTo(symbols, 2, 40).filter((monomial) => !bilinear || new Set(monomial).size === 2);
  const most = Math.min(Math.floor(MAX_TUPLES ** (1 / wanted.length)), 6000);
  const pools = wanted.map((): Candidate[] => []);
  let seen = 0;
  for (const value of points.length > 0 ? polynomials(monomials) : []) {
    if (pools.every((pool) => pool.length >= most) || seen++ > 3 * most) break;
    const at = points.map((point) =>
      [...value.terms].reduce(
        (sum, [monomial, { s, n }]) =>
          sum + [...monomial].reduce((product, symbol) => product * point[symbols.indexOf(symbol)]!, s * n),
        0n,
      ),
    );
    const natural = at.every((each) => each >= 0n) && value.atoms.every((symbol) => ring.atomOf(symbol).type === 'Nat');
    for (const [index, pool] of pools.entries()) {
      if (pool.length < most && (natural || wanted[index]!.type.head === 'Int')) pool.push({ value, at });
    }
  }
  for (const tuple of points.length > 0 ? tuples(pools) : []) {
    if (points.every((point, index) => holdsAt(holds, point.concat(tuple.map(({ at }) => at[index]!))))) {
      return tuple.map(({ value }, at) => ring.write(value, wanted[at]!.type.head as NumberType));
    }
  }
  return undefined;
}

/** The value that an equation of the body forces on a variable, if it is linear in it. */
function solved(ring: Ring, { name, type }: Local, others: Local[], body: Term): Term | undefined {
  for (const equation of chain(body, '∧').filter(
    (part) => sides(part, '=') && !others.some((other) => mentions(part, other.name)),
  )) {
    const side = equation.args.findIndex(
      (part, at) => part.head === name && part.form === 'name' && !mentions(equation.args[1 - at]!, name),
    );
    if (side >= 0) return equation.args[1 - side];
    const kind = type.head;
    if (!isNumberType(kind, ring.goal)) continue;
    const [difference, self] = [ring.difference(equation, kind), ring.atom(named(name), kind)];
    const weight = difference.at(self.leading!);
    const symbol = self.leading!;
    const linear = [...difference.terms].filter(([monomial]) => monomial.includes(symbol));
    const slope = new Polynomial(linear.map(([monomial, factor]) => [monomial.replace(symbol, ''), factor]));
    if (isDense(kind) && slope.degree > 0 && !slope.atoms.includes(symbol))
      return operator('/', ring.write(slope.times(self).minus(difference), kind), ring.write(slope, kind));
    const rest = difference.minus(self.scaled(weight));
    if (weight.n === 0n || rest.atoms.some((symbol) => mentions(ring.atomOf(symbol).term, name))) continue;
    const value = rest.scaled(weight.inverse().neg());
    const whole = ring.write(value.scaled(value.denominator), kind);
    return value.denominator === 1n ? whole : operator('/', whole, numeral(value.denominator, kind));
  }
  return undefined;
}

/** The other side of a comparison with the unknown: as it is, shifted, or with each function's known bound for its calls. */
function byBounds(goal: GoalState, { name, type }: Local, body: Term): Term[] {
  const comparisons = subterms(body).flatMap((part) => (sides(part, ...ORDERS) ? [part] : []));
  const isFree = (term: Term): boolean =>
    !mentions(term, name) && closedSubterms(body).some((part) => same(part, term));
  const boundOf = (call: Term): Term | undefined => {
    if (call.form !== 'app' || isFree(call)) return undefined;
    const pairs = hypotheses(goal).flatMap((local) =>
      subterms(local.type).flatMap((part) => (sides(part, ...ORDERS) ? [part.args, part.args.toReversed()] : [])),
    );
    return pairs.find(
      ([one, other]) => one!.head === call.head && variables(goal).some((local) => local.name === other!.head),
    )?.[1];
  };
  const others = comparisons.flatMap(({ args }) => args.filter((_, at) => args[1 - at]!.head === name));
  const free = others.filter(isFree);
  const one = numeral(1, type.head);
  return distinct([
    ...others.filter((other) => !isFree(other)).map((other) => rewrite(other, boundOf)),
    ...(free.length === 2
      ? [operator('/', operator('+', free[0]!, free[1]!), numeral(2, type.head)), apply('max', ...free)]
      : []),
    ...(free.length === 1 ? [operator('+', free[0]!, one), operator('-', free[0]!, one)] : []),
  ]);
}

const refine = (values: Term[], cost: number): ProofStep => ({
  tactic: `refine ⟨${values.map((value) => print(value)).join(', ')}, ?_⟩`,
  kind: 'move',
  tags: ['witness'],
  cost,
  childCost: cost < 2 ? 0.2 : cost - 1,
});

/** Finds witnesses for an existential: from its equations, by trying small polynomials, or among the goal's terms. */
export const witness: Method = {
  cost: 1.1,
  propose({ goal }) {
    const { wanted, body } = peel(goal.target);
    const [first] = wanted;
    if (!first) return [];
    const ring = new Ring({ ...goal, locals: [...goal.locals, ...wanted] });
    const forced = new Map<Local, Term>();
    let rest = body;
    for (const local of [...wanted, ...wanted]) {
      const value = forced.has(local)
        ? undefined
        : solved(
            ring,
            local,
            wanted.filter((other) => other !== local && !forced.has(other)),
            rest,
          );
      if (!value) continue;
      forced.set(local, value);
      rest = substitute(rest, named(local.name), value);
    }
    if (forced.size === wanted.length)
      return [
        refine(
          wanted.map((local) => forced.get(local)!),
          1.1,
        ),
      ];
    const isNumber = ({ type }: Local): boolean => type.head === 'Nat' || type.head === 'Int';
    const given = variables(goal).filter((local) => isNumber(local) && !wanted.some(({ name }) => name === local.name));
    const holds =
      wanted.every(isNumber) &&
      compile(
        body,
        [...given, ...wanted].map(({ name }) => named(name)),
        ring.goal,
      );
    // Identities between products of forms have witnesses in which each term mixes two variables.
    const shapes = given.length > 3 && wanted.length > 1 ? [true, false] : [false];
    const found = shapes.reduce<Term[] | undefined>(
      (known, bilinear) => known ?? (holds ? search(ring, wanted, given, holds, bilinear) : undefined),
      undefined,
    );
    if (found) return [refine(found, 1.1)];
    const locals = variables(goal)
      .filter(({ type }) => print(type) === print(first.type))
      .map(({ name }) => named(name));
    const sums = isNumberType(first.type.head, goal)
      ? [named('0'), ...locals.map((local) => operator('+', local, numeral(1)))]
      : [];
    const calls = partsOf(
      goal,
      ({ form, head }) => form === 'app' && variables(goal).some(({ name }) => name === head),
    );
    const guesses = [...locals, ...sums, ...calls]
      .slice(0, 8)
      .map((value, at) => ({ ...refine([value], 2.6 + 0.2 * at), risky: true }));
    return [...byBounds(goal, first, body).map((value, at) => refine([value], 1.1 + 0.4 * at)), ...guesses];
  },
};
