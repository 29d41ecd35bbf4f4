import type Fraction from 'fraction.js';
import type { GoalState } from '../term/goal.js';
import { print } from '../term/print.js';
import { ascribe, numeral, operator, sides, valueOf, type Term } from '../term/term.js';
import { compare, ONE, Polynomial, type Monomial } from './polynomial.js';
import { isDense, numberType, uncast, type NumberType } from './types.js';

const FIRST_CODE = 0x100;
const MAX_TERMS = 400;
const MAX_EXPONENT = 200n;

export interface Atom {
  term: Term;
  type: NumberType;
  symbol: Monomial;
}

/** Reads a goal's terms as polynomials in whatever is not a ring operation, and writes them back. */
export class Ring {
  readonly atoms: Atom[] = [];

  constructor(readonly goal: GoalState) {}

  atom(term: Term, type: NumberType): Polynomial {
    const printed = print(term);
    let atom = this.atoms.find((known) => known.type === type && print(known.term) === printed);
    if (!atom) {
      atom = { term, type, symbol: String.fromCharCode(FIRST_CODE + this.atoms.length) };
      this.atoms.push(atom);
    }
    return Polynomial.of(atom.symbol);
  }

  atomOf(symbol: Monomial): Atom {
    return this.atoms[symbol.charCodeAt(0) - FIRST_CODE]!;
  }

  read(term: Term, type: NumberType): Polynomial {
    const value = valueOf(term);
    if (value !== undefined) return Polynomial.of('', value);
    const inner = uncast(term);
    if (inner && type !== 'Nat') return this.read(inner, numberType(inner, this.goal) ?? 'Nat');
    const [first, second] = term.args;
    if (term.head === 'Nat.succ' && first) return this.read(first, type).plus(1);
    if (term.head === '□⁻¹' && first && valueOf(first)) return Polynomial.of('', ONE.div(valueOf(first)!));
    if (term.head === '-' && first && !second) return this.read(first, type).scaled(-1);
    const result =
      first && second && term.form === 'operator' ? this.combined(term.head, first, second, type) : undefined;
    return result && result.terms.size <= MAX_TERMS ? result : this.atom(term, type);
  }

  /** `left - right`, for a relation. */
  difference(relation: Term, type: NumberType): Polynomial {
    return this.read(relation.args[0]!, type).minus(this.read(relation.args[1]!, type));
  }

  /** As a term of `type`, into which natural atoms are cast. Positive terms come first. */
  write(polynomial: Polynomial, type: NumberType): Term {
    const terms = [...polynomial.terms].sort(([a, x], [b, y]) => Number(y.s - x.s) || compare(b, a));
    return (
      terms.reduce<Term | undefined>((sum, [monomial, coefficient]) => {
        const product = this.product(monomial, coefficient.abs(), type);
        if (!sum) return coefficient.s < 0n ? operator('-', product) : product;
        return operator(coefficient.s < 0n ? '-' : '+', sum, product);
      }, undefined) ?? numeral(0, type)
    );
  }

  private product(monomial: Monomial, { n, d }: Fraction, type: NumberType): Term {
    const powers = [...new Set(monomial)].map((symbol) => {
      const atom = this.atomOf(symbol);
      const base = atom.type === type ? atom.term : ascribe(operator('↑', atom.term), type);
      const exponent = monomial.split(symbol).length - 1;
      return exponent > 1 ? operator('^', base, numeral(exponent, 'Nat')) : base;
    });
    const factors = n === 1n && powers.length > 0 ? powers : [numeral(n, type), ...powers];
    const whole = factors.reduce((a, b) => operator('*', a, b));
    return d === 1n ? whole : operator('/', whole, numeral(d, type));
  }

  private combined(head: string, first: Term, second: Term, type: NumberType): Polynomial | undefined {
    if (head === '^') return this.power(first, second, type);
    if (!(isDense(type) ? '+-*/' : type === 'Int' ? '+-*' : '+*').includes(head) || head.length > 1) return undefined;
    const [left, right] = [this.read(first, type), this.read(second, type)];
    if (head === '/') return right.leading === '' ? left.scaled(ONE.div(right.at(''))) : undefined;
    if (head === '*') return left.terms.size * right.terms.size > 10 * MAX_TERMS ? undefined : left.times(right);
    return head === '+' ? left.plus(right) : left.minus(right);
  }

  /** A sum or a multiple in an exponent is taken apart, so that `2 ^ (n + 1)` and `2 ^ n` share an atom. */
  private power(base: Term, exponent: Term, type: NumberType): Polynomial | undefined {
    const raised = (term: Term): Polynomial => this.read(operator('^', base, term), type);
    const [a, b] = sides(exponent, '+') ?? [];
    if (a && b) return raised(a).times(raised(b));
    const [factor, rest] = sides(exponent, '*') ?? [];
    const count = valueOf(factor ?? exponent);
    if (count === undefined || count > MAX_EXPONENT) return undefined;
    const unit = rest ? raised(rest) : this.read(base, type);
    let result = Polynomial.of('');
    for (let done = 0n; done < count; done++) {
      result = result.times(unit);
      if (result.terms.size > MAX_TERMS) return undefined;
    }
    return result;
  }
}
