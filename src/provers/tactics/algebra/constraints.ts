import { hypotheses } from '../term/goal.js';
import { argument, print } from '../term/print.js';
import { chain, operator, sides, valueOf, type Term } from '../term/term.js';
import { Polynomial } from './polynomial.js';
import type { Atom, Ring } from './ring.js';
import { numberType } from './types.js';

/** Says that a polynomial is zero, at least zero, or above zero. Over whole numbers none is strict. */
export interface Constraint {
  value: Polynomial;
  sign: '=' | '≥' | '>';
  /** A tactic that must run before `grind` knows it. */
  hint?: string;
  /** It comes from denying the target. */
  denial?: boolean;
}

const OPPOSITE: Record<string, string> = { '<': '≥', '≤': '>', '>': '≤', '≥': '<', '≠': '=', '=': '≠' };

/** What a proposition says in polynomials, as far as it is a conjunction of comparisons. */
export function constraintsOf(ring: Ring, proposition: Term, holds = true): Constraint[] {
  if (proposition.head === '¬') return constraintsOf(ring, proposition.args[0]!, !holds);
  const parts = chain(proposition, holds ? '∧' : '∨');
  if (parts.length > 1) return parts.flatMap((part) => constraintsOf(ring, part, holds));
  const relation = holds ? proposition.head : OPPOSITE[proposition.head];
  const type = sides(proposition, ...Object.keys(OPPOSITE)) && numberType(proposition, ring.goal);
  if (!type || !relation) return [];
  const difference = ring.difference(proposition, type);
  if (relation === '=') return [{ value: difference, sign: '=' }];
  if (relation === '≠')
    return type === 'Nat' && valueOf(proposition.args[1]!) === 0n ? [{ value: difference.plus(-1), sign: '≥' }] : [];
  const value = '<≤'.includes(relation) ? difference.scaled(-1) : difference;
  if ('≤≥'.includes(relation)) return [{ value, sign: '≥' }];
  return [type === 'Rat' ? { value, sign: '>' } : { value: value.plus(-1), sign: '≥' }];
}

/** What is true of an atom by its form alone. */
function inherent(ring: Ring, { term, type, symbol }: Atom): Constraint[] {
  const self = Polynomial.of(symbol);
  const atLeast = (value: Polynomial, hint?: string): Constraint => ({ value, sign: '≥', hint });
  const signs = type === 'Nat' ? [atLeast(self)] : [];
  const [left, right] = sides(term, '/', '%', '-', '^') ?? [];
  if (!left || !right || type === 'Rat') return signs;
  if (term.head === '-') return [...signs, atLeast(self.minus(ring.difference(term, type)))];
  const [base = 0n, divisor = 0n] = [valueOf(left), valueOf(right)];
  if (term.head === '^' && base > 0n) {
    const positive = atLeast(self.plus(-1), `have : 0 < ${print(term)} := ${type}.pow_pos (by decide)`);
    if (type !== 'Nat' || base < 2n) return [...signs, positive];
    const grows = `have : ${print(right)} < ${print(term)} := Nat.lt_pow_self (by decide)`;
    return [...signs, positive, atLeast(self.minus(ring.read(right, type)).plus(-1), grows)];
  }
  if (term.head === '^') return signs;
  if (divisor <= 0n && (type !== 'Nat' || term.head !== '/')) return signs;
  const [quotient, remainder] = ['/', '%'].map((head) => ring.atom(operator(head, left, right), type)) as [
    Polynomial,
    Polynomial,
  ];
  const value = quotient.times(ring.read(right, type)).plus(remainder).minus(ring.read(left, type));
  if (divisor <= 0n)
    return [...signs, { value, sign: '=', hint: `have := Nat.div_add_mod ${argument(left)} ${argument(right)}` }];
  return [
    ...signs,
    { value, sign: '=' },
    atLeast(remainder),
    atLeast(Polynomial.of('', divisor - 1n).minus(remainder)),
  ];
}

/** The hypotheses, some further constraints, and what holds of all their atoms. */
export function withContext(ring: Ring, further: Constraint[]): Constraint[] {
  const all = [...hypotheses(ring.goal).flatMap(({ type }) => constraintsOf(ring, type)), ...further];
  for (const atom of ring.atoms) all.push(...inherent(ring, atom));
  return all.filter(
    ({ value, sign }, at) => all.findIndex((other) => other.sign === sign && other.value.key === value.key) === at,
  );
}
