import Fraction from 'fraction.js';
import { lcm } from './types.js';

/** One character for each factor, in order. The character's code numbers an atom. */
export type Monomial = string;

export const ONE = new Fraction(1);
export const multiply = (a: Monomial, b: Monomial): Monomial => [...a, ...b].sort().join('');

/** By degree, and then alphabetically. */
export function compare(a: Monomial, b: Monomial): number {
  return a.length - b.length || (a < b ? 1 : a > b ? -1 : 0);
}

/** Those over some atoms up to a degree, lowest degree first. */
export function monomialsUpTo(atoms: string[], degree: number, most: number): Monomial[] {
  const all = new Set(degree < 0 ? [] : ['']);
  for (const monomial of all) {
    if (monomial.length >= degree || all.size >= most) break;
    for (const atom of atoms) all.add(multiply(monomial, atom));
  }
  return [...all];
}

/** With rational coefficients, none of which is zero. */
export class Polynomial {
  readonly terms = new Map<Monomial, Fraction>();

  constructor(terms: Iterable<[Monomial, Fraction]> = []) {
    for (const [monomial, coefficient] of terms) {
      const sum = this.terms.get(monomial)?.add(coefficient) ?? coefficient;
      if (sum.n === 0n) this.terms.delete(monomial);
      else this.terms.set(monomial, sum);
    }
  }

  static of(monomial: Monomial, coefficient: Fraction | bigint | number = 1): Polynomial {
    return new Polynomial([[monomial, new Fraction(coefficient)]]);
  }

  get leading(): Monomial | undefined {
    return this.terms.size === 0 ? undefined : [...this.terms.keys()].reduce((a, b) => (compare(a, b) < 0 ? b : a));
  }

  get degree(): number {
    return this.leading?.length ?? 0;
  }

  get atoms(): string[] {
    return [...new Set([...this.terms.keys()].join(''))].sort();
  }

  /** The least number that makes every coefficient whole. */
  get denominator(): bigint {
    return [...this.terms.values()].reduce((common, { d }) => lcm(common, d), 1n);
  }

  get hasNegative(): boolean {
    return [...this.terms.values()].some(({ s }) => s < 0n);
  }

  /** Equal for equal polynomials. */
  get key(): string {
    return [...this.terms]
      .map(([monomial, coefficient]) => `${monomial}:${coefficient.toFraction()}`)
      .sort()
      .join();
  }

  at(monomial: Monomial): Fraction {
    return this.terms.get(monomial) ?? new Fraction(0);
  }

  plus(other: Polynomial | number): Polynomial {
    return new Polynomial([...this.terms, ...(typeof other === 'number' ? Polynomial.of('', other) : other).terms]);
  }

  minus(other: Polynomial): Polynomial {
    return this.plus(other.scaled(-1));
  }

  scaled(factor: Fraction | bigint | number): Polynomial {
    return this.times(Polynomial.of('', factor));
  }

  times(other: Polynomial): Polynomial {
    return new Polynomial(
      [...this.terms].flatMap(([a, x]) =>
        [...other.terms].map(([b, y]): [Monomial, Fraction] => [b ? multiply(a, b) : a, x.mul(y)]),
      ),
    );
  }
}

export const atomsOf = (polynomials: Polynomial[]): string[] => [...new Set(polynomials.flatMap(({ atoms }) => atoms))];
