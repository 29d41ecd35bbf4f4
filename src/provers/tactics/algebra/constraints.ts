import { hypotheses, type Local } from '../term/goal.js';
import { argument, print } from '../term/print.js';
import { chain, distinct, named, operator, sides, substitute, subterms, valueOf, type Term } from '../term/term.js';
import { Polynomial } from './polynomial.js';
import type { Atom, Ring } from './ring.js';
import { isDense, numberType } from './types.js';

/** Says that a polynomial is zero, at least zero, or above zero. Over whole numbers none is strict. */
export interface Constraint {
  value: Polynomial;
  sign: '=' | '≥' | '>';
  /** A tactic that must run before `grind` knows it. */
  hint?: string;
  /** A term that proves it with Mathlib, as `0 ≤ value`, `0 < value` or `value = 0`. */
  proof?: string;
  /** `linarith` must be given its proof. */
  isImplicit?: boolean;
  /** It comes from denying the target. */
  denial?: boolean;
}

const MAX_INSTANCES = 3;
const OPPOSITE: Record<string, string> = { '<': '≥', '≤': '>', '>': '≤', '≥': '<', '≠': '=', '=': '≠' };

/** What a proposition says in polynomials, as far as it is a conjunction of comparisons. */
export function constraintsOf(ring: Ring, proposition: Term, holds = true, name?: string): Constraint[] {
  if (proposition.head === '¬') return constraintsOf(ring, proposition.args[0]!, !holds);
  const parts = chain(proposition, holds ? '∧' : '∨');
  if (parts.length > 1) return parts.flatMap((part) => constraintsOf(ring, part, holds));
  const relation = holds ? proposition.head : OPPOSITE[proposition.head];
  const type = sides(proposition, ...Object.keys(OPPOSITE)) && numberType(proposition, ring.goal);
  if (!type || !relation) return [];
  const difference = ring.difference(proposition, type);
  if (relation === '=') return [{ value: difference, sign: '=', proof: name && `sub_eq_zero.2 ${name}` }];
  if (relation === '≠' && isDense(type) && name) {
    const proof = `sq_pos_of_ne_zero ${valueOf(proposition.args[1]!) === 0n ? name : `(sub_ne_zero.2 ${name})`}`;
    return difference.degree === 1 ? [{ value: difference.times(difference), sign: '>', proof, isImplicit: true }] : [];
  }
  if (relation === '≠')
    return type === 'Nat' && valueOf(proposition.args[1]!) === 0n ? [{ value: difference.plus(-1), sign: '≥' }] : [];
  const value = '<≤'.includes(relation) ? difference.scaled(-1) : difference;
  const lesser = proposition.args['<≤'.includes(relation) ? 0 : 1]!;
  const proof = (lemma: string): string | undefined => name && (valueOf(lesser) === 0n ? name : `${lemma}.2 ${name}`);
  if ('≤≥'.includes(relation)) return [{ value, sign: '≥', proof: proof('sub_nonneg') }];
  return [isDense(type) ? { value, sign: '>', proof: proof('sub_pos') } : { value: value.plus(-1), sign: '≥' }];
}

/** What Mathlib knows of the values of its functions. */
function mathlibFacts(ring: Ring, { term, type, symbol }: Atom): Constraint[] {
  const [self, [first, second]] = [Polynomial.of(symbol), term.args];
  if (!first) return [];
  const provedBy = (value: Polynomial, sign: Constraint['sign'], proof: string): Constraint => ({
    value,
    sign,
    proof,
    isImplicit: true,
  });
  const fact = (value: Polynomial, sign: Constraint['sign'], lemma: string): Constraint =>
    provedBy(value, sign, `${lemma} ${term.args.map(argument).join(' ')}`);
  if (!['abs', 'Real.sqrt', 'Real.exp', 'Min.min', 'Max.max'].includes(term.head)) return [];
  const inner = ring.read(first, type);
  switch (term.head) {
    case 'abs':
      return [
        fact(self, '≥', 'abs_nonneg'),
        fact(self.minus(inner), '≥', 'sub_nonneg.2 <| le_abs_self'),
        fact(self.plus(inner), '≥', 'sub_nonneg.2 <| neg_le_abs'),
        fact(self.times(self).minus(inner.times(inner)), '=', 'sub_eq_zero.2 <| sq_abs'),
      ];
    case 'Real.sqrt':
      return [
        fact(self, '≥', 'Real.sqrt_nonneg'),
        provedBy(
          self.times(self).minus(inner),
          '=',
          `sub_eq_zero.2 (Real.sq_sqrt (x := ${print(first)}) (by nlinarith))`,
        ),
      ];
    case 'Real.exp':
      return [fact(self, '>', 'Real.exp_pos')];
    case 'Min.min':
    case 'Max.max':
      return [inner, ring.read(second ?? first, type)].map((value, at) => {
        const side = at === 0 ? 'left' : 'right';
        return term.head === 'Min.min'
          ? fact(value.minus(self), '≥', `sub_nonneg.2 <| min_le_${side}`)
          : fact(self.minus(value), '≥', `sub_nonneg.2 <| le_max_${side}`);
      });
    default:
      return [];
  }
}

/** What is true of an atom by its form alone. */
function inherent(ring: Ring, { term, type, symbol }: Atom): Constraint[] {
  const self = Polynomial.of(symbol);
  const atLeast = (value: Polynomial, hint?: string): Constraint => ({ value, sign: '≥', hint });
  const signs = type === 'Nat' ? [atLeast(self)] : [];
  const [left, right] = sides(term, '/', '%', '-', '^') ?? [];
  if (isDense(type) || term.head === 'abs') return [...signs, ...mathlibFacts(ring, { term, type, symbol })];
  if (!left || !right) return signs;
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

/** A universal hypothesis about a function of the goal's, at each argument that the function is given. */
function instancesOf(ring: Ring, { name, type }: Local, calls: Term[]): Constraint[] {
  const {
    bound,
    args: [, body],
  } = type;
  if (type.head !== '∀' || bound?.bracket !== '(' || !body || body.head === '∀') return [];
  const patterns = subterms(body).filter(
    ({ form, args }) => form === 'app' && args.length === 1 && args[0]!.head === bound.name,
  );
  const points = distinct(
    calls.filter(({ head }) => patterns.some((pattern) => pattern.head === head)).map(({ args }) => args[0]!),
  );
  return points.slice(0, MAX_INSTANCES).flatMap((point) => {
    const proof = `${name} ${argument(point)}`;
    const found = constraintsOf(ring, substitute(body, named(bound.name), point), true, `(${proof})`);
    return found.map((constraint) => ({
      ...constraint,
      isImplicit: true,
      hint: constraint.proof ? undefined : `have := ${proof}`,
    }));
  });
}

/** The hypotheses, some further constraints, and what holds of all their atoms. */
export function withContext(ring: Ring, further: Constraint[]): Constraint[] {
  const all = [...hypotheses(ring.goal).flatMap(({ name, type }) => constraintsOf(ring, type, true, name)), ...further];
  const calls = ring.atoms.map(({ term }) => term).filter(({ form, args }) => form === 'app' && args.length === 1);
  for (const local of hypotheses(ring.goal)) all.push(...instancesOf(ring, local, calls));
  for (const atom of ring.atoms) all.push(...inherent(ring, atom));
  return all.filter(
    ({ value, sign }, at) => all.findIndex((other) => other.sign === sign && other.value.key === value.key) === at,
  );
}
