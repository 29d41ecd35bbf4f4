import { fresh, takenIn, type GoalState } from '../term/goal.js';
import { argument } from '../term/print.js';
import { same, type Term } from '../term/term.js';
import { compile } from './compute.js';
import { gcd, lcm, numberType, uncast } from './types.js';

const MAX_ORDER = 2000n;

function closedUnder(symbol: string, lemma: string, type: string): string {
  return (
    `{a b c d m : ${type}} (h : a % m = b % m) (k : c % m = d % m) :\n    (a ${symbol} c) % m = (b ${symbol} d) % m := by\n` +
    `  rw [${lemma}, h, k, ← ${lemma}]`
  );
}

/** The statement and proof of each rule of congruence, which Lean's own library lacks. */
function rule(name: string, type: string): string {
  const mod = type === 'Nat' ? 'mod' : 'emod';
  const symbol = { add: '+', sub: '-', mul: '*' }[name];
  if (symbol) return closedUnder(symbol, `${type}.${name}_${mod}`, type);
  if (name === 'neg') {
    return `{a b m : Int} (h : a % m = b % m) : -a % m = -b % m := by\n  rw [← Int.zero_sub a, Int.sub_emod, h, ← Int.sub_emod, Int.zero_sub]`;
  }
  const product = `${type}.mul_${mod}`;
  if (name === 'pow') {
    const head = `{a b m : ${type}} (h : a % m = b % m) (k : Nat) : a ^ k % m = b ^ k % m := by`;
    if (type === 'Nat') return `${head}\n  rw [Nat.pow_mod, h, ← Nat.pow_mod]`;
    return `${head}\n  induction k with\n  | zero => simp\n  | succ k ih => rw [Int.pow_succ, Int.pow_succ, ${product}, ih, h, ← ${product}]`;
  }
  return [
    `{a m : ${type}} {i j : Nat} (t : Nat) (h : a ^ t % m = 1 % m) (k : i % t = j % t) :`,
    '    a ^ i % m = a ^ j % m := by',
    '  have drop (q r : Nat) : a ^ (t * q + r) % m = a ^ r % m := by',
    '    induction q with',
    '    | zero => simp',
    '    | succ q ih =>',
    `      rw [Nat.mul_succ, Nat.add_right_comm, ${type}.pow_add, ${product}, ih, h, ← ${product}, ${type}.mul_one]`,
    '  rw [← Nat.div_add_mod i t, ← Nat.div_add_mod j t, drop, drop, k]',
  ].join('\n');
}

function orderOf(base: bigint, modulus: bigint): bigint | undefined {
  if (gcd(base, modulus) !== 1n) return undefined;
  for (let order = 1n, power = base; order <= MAX_ORDER; order++, power = (power * base) % modulus) {
    if ((power - 1n) % modulus === 0n) return order;
  }
  return undefined;
}

export interface Unknown {
  term: Term;
  type: 'Nat' | 'Int';
  /** Only its remainder by this matters. */
  period: bigint;
  /** The name of the natural number that is that remainder. */
  residue: string;
}

/** Proves that an expression's remainder depends only on the remainders of the unknowns in it. */
export class Congruence {
  readonly unknowns: Unknown[] = [];
  /** Local lemmas by name. */
  readonly rules = new Map<string, string>();
  /** The facts, each about one unknown, that the proofs start from. */
  readonly links: { name: string; term: Term; type: 'Nat' | 'Int'; modulus: bigint }[] = [];
  readonly taken: Set<string>;

  constructor(private readonly goal: GoalState) {
    this.taken = takenIn(goal);
  }

  /** A proof of `term % modulus = term' % modulus`, where `term'` has residues in place of the unknowns. */
  prove(term: Term, type: 'Nat' | 'Int', modulus: bigint): string {
    if (compile(term, [], this.goal)) return 'rfl';
    const [first, second] = term.args;
    const part = (inner: Term): string => this.prove(inner, type, modulus);
    const use = (name: string, ...proofs: string[]): string => {
      const label = `${name}_${type === 'Nat' ? 'mod' : 'emod'}`;
      this.rules.set(label, `have ${label} ${rule(name, type)}`);
      return `(${[label, ...proofs].join(' ')})`;
    };
    if (term.form === 'operator' && first) {
      const name = { '+': 'add', '*': 'mul', '-': type === 'Int' ? 'sub' : undefined }[term.head];
      if (name) return second ? use(name, part(first), part(second)) : use('neg', part(first));
      if (term.head === '^' && compile(second!, [], this.goal)) return use('pow', part(first), argument(second!));
      const base = term.head === '^' ? compile(first, [], this.goal)?.([]) : undefined;
      const order = base === undefined ? undefined : orderOf(base, modulus);
      if (order) return use('period', String(order), '(by decide +kernel)', this.prove(second!, 'Nat', order));
    }
    const inner = uncast(term);
    const unknown = this.unknownFor(inner ?? term, inner && numberType(inner, this.goal) !== 'Int' ? 'Nat' : type);
    unknown.period = lcm(unknown.period, modulus);
    const link = this.links.find((known) => same(known.term, term) && known.modulus === modulus);
    if (link) return link.name;
    this.links.push({ name: fresh(this.taken, `h${unknown.residue}`), term, type, modulus });
    return this.links.at(-1)!.name;
  }

  private unknownFor(term: Term, type: 'Nat' | 'Int'): Unknown {
    const known = this.unknowns.find((unknown) => same(unknown.term, term));
    if (!known)
      this.unknowns.push({ term, type, period: 1n, residue: fresh(this.taken, 'rstuvw'[this.unknowns.length] ?? 'r') });
    return known ?? this.unknowns.at(-1)!;
  }
}
