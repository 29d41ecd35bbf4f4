import Fraction from 'fraction.js';
import { eliminant } from '../algebra/combine.js';
import { withContext } from '../algebra/constraints.js';
import { atomsOf, Polynomial } from '../algebra/polynomial.js';
import { Ring } from '../algebra/ring.js';
import { isDense, range } from '../algebra/types.js';
import { fresh, takenIn } from '../term/goal.js';
import { print } from '../term/print.js';
import { operator } from '../term/term.js';
import { move, times, type Method } from './method.js';

const MAX_ATOMS = 6;
const MAX_DEGREE = 4;
const MAX_COEFFICIENT = 100_000;

function divisors(value: bigint): number[] {
  const size = Math.abs(Number(value));
  return size > MAX_COEFFICIENT ? [] : range(size + 1).filter((each) => each > 0 && size % each === 0);
}

/** The roots of a polynomial, given by its coefficients from the highest down, if all of them are rational. */
export function rationalRoots(coefficients: Fraction[]): Fraction[] | undefined {
  if (coefficients.length < 2) return [];
  const scale = coefficients.reduce((common, { d }) => common.lcm(d), new Fraction(1));
  const [leading, constant] = [coefficients[0]!, coefficients.at(-1)!].map((each) => each.mul(scale).n) as [
    bigint,
    bigint,
  ];
  const candidates = divisors(constant).flatMap((top) =>
    divisors(leading).flatMap((bottom) => [top, -top].map((signed) => new Fraction(signed, bottom))),
  );
  for (const root of constant === 0n ? [new Fraction(0)] : candidates) {
    const quotient: Fraction[] = [];
    for (const each of coefficients) quotient.push(each.add(root.mul(quotient.at(-1) ?? 0)));
    if (quotient.pop()!.n !== 0n) continue;
    const others = rationalRoots(quotient);
    return others && [root, ...others.filter((other) => !other.equals(root))];
  }
  return undefined;
}

/** Solves the equations among the hypotheses for one unknown, and goes through its roots. */
export const roots: Method = {
  cost: 1.05,
  propose({ goal, history }) {
    const ring = new Ring(goal);
    const equations = withContext(ring, []).flatMap(({ sign, value, isImplicit }) =>
      sign === '=' && !isImplicit ? value : [],
    );
    const atoms = atomsOf(equations);
    if (atoms.length > MAX_ATOMS || times(history, 'values') > 2 || equations.every(({ degree }) => degree < 2))
      return [];
    for (const symbol of atoms) {
      const { term, type } = ring.atomOf(symbol);
      const coefficients = isDense(type) ? eliminant(symbol, equations, MAX_DEGREE) : undefined;
      const found = coefficients && coefficients.length > 2 ? rationalRoots(coefficients) : undefined;
      if (!found) continue;
      const cases = found.map((root) => print(operator('=', term, ring.write(Polynomial.of('', root), type))));
      const name = term.form === 'name' ? 'rfl' : fresh(takenIn(goal), 'h');
      const tactic = `obtain ${cases.map(() => name).join(' | ')} : ${cases.join(' ∨ ')} := by grind`;
      return [{ ...move(tactic, 'values', 1.05, 0), seconds: 1 }];
    }
    return [];
  },
};
