import { fresh, hypotheses, type GoalState } from '../term/goal.js';
import { CONNECTIVES } from '../term/notation.js';
import { argument, print } from '../term/print.js';
import {
  ascribe,
  distinct,
  named,
  numeral,
  operator,
  rewrite,
  same,
  sides,
  subterms,
  valueOf,
  type Term,
} from '../term/term.js';
import { compile } from './compute.js';
import { Congruence } from './congruence.js';
import { isWhole, numberType, range, tuples } from './types.js';

/** More cases than this make a slow proof. */
const MAX_CASES = 1400;

export interface Enumeration {
  rules: Map<string, string>;
  lines: string[];
  cases: number;
}

const isRemainder = (term: Term): boolean => (valueOf(sides(term, '%')?.[1] ?? named('')) ?? 0n) > 0n;

/** A chain of natural subtractions as what is taken from, and all that is taken. */
function minuend(term: Term): [Term, Term] | undefined {
  const [left, right] = sides(term, '-') ?? [];
  if (!left || !right) return undefined;
  const [whole, taken] = minuend(left) ?? [];
  return whole && taken ? [whole, operator('+', taken, right)] : [left, right];
}

/** The innermost remainders that are not constants. */
function remaindersIn(term: Term, goal: GoalState): Term[] {
  const open = subterms(term).filter((part) => isRemainder(part) && !compile(part, [], goal));
  return distinct(open.filter((part) => !open.some((other) => other !== part && subterms(part).includes(other))));
}

/**
 * A proposition in terms of remainders alone, which follows from it if it is `given`, and implies it if not. Equations
 * are taken by `modulus`, if there is one.
 */
function inRemainders(term: Term, given: boolean, goal: GoalState, modulus?: bigint): Term | undefined {
  if (CONNECTIVES.includes(term.head)) {
    const flips = (at: number): boolean => term.head === '¬' || (term.head === '→' && at === 0);
    const args = term.args.map((arg, at) =>
      inRemainders(arg, given !== flips(at), goal, term.head === '↔' ? undefined : modulus),
    );
    return args.every((arg) => arg !== undefined) ? { ...term, args } : undefined;
  }
  if (term.head === 'False') return term;
  const [left, right] = term.args;
  const type = numberType(term, goal);
  if (!left || !right || term.form !== 'operator' || !isWhole(term, goal)) return undefined;
  const remainder = (part: Term, by: bigint): Term => operator('%', part, numeral(by, type));
  const divisor = term.head === '∣' ? valueOf(left) : undefined;
  const form = divisor && divisor > 0n ? operator('=', remainder(right, divisor), numeral(0, type)) : term;
  const [value, zero] = sides(form, '=') ?? [];
  const [a, b] = (type === 'Nat' && !given && value && isRemainder(value) && minuend(value.args[0]!)) || [];
  if (a && b && valueOf(zero!) === 0n)
    return operator('=', operator('%', a, value!.args[1]!), operator('%', b, value!.args[1]!));
  if (compile(form, remaindersIn(form, goal), goal)) return form;
  const weakens = modulus && term.head === (given ? '=' : '≠');
  return weakens ? operator(term.head, remainder(left, modulus), remainder(right, modulus)) : undefined;
}

/** A proof of `target` that goes through every residue of its unknowns, if each one bears it out. */
export function enumerate(
  goal: GoalState,
  target: Term,
  modulus?: bigint,
  useHypotheses = true,
): Enumeration | undefined {
  const conclusion = inRemainders(target, false, goal, modulus) ?? named('False');
  const premises = (useHypotheses ? hypotheses(goal) : []).flatMap(({ name, type }) => {
    const form = inRemainders(type, true, goal, modulus);
    return form ? { form, proof: same(form, type) ? name : '(by omega)' } : [];
  });
  const claim = premises.reduceRight((rest, { form }) => operator('→', form, rest), conclusion);
  const congruence = new Congruence(goal);
  const remainders = remaindersIn(claim, goal).map((term) => {
    const type = numberType(term, goal) as 'Nat' | 'Int';
    return { term, proof: congruence.prove(term.args[0]!, type, valueOf(term.args[1]!)!) };
  });
  const { unknowns, links, rules, taken } = congruence;
  const cases = unknowns.reduce((product, { period }) => product * Number(period), 1);
  const holds = compile(
    claim,
    unknowns.map(({ term }) => term),
    goal,
  );
  if (unknowns.length === 0 || cases > MAX_CASES || !holds) return undefined;
  for (const values of tuples(unknowns.map(({ period }) => range(Number(period)).map(BigInt)))) {
    if (!holds(values)) return undefined;
  }

  const reduced = (whole: Term): Term =>
    rewrite(whole, (part) => {
      const unknown = unknowns.find(({ term }) => same(term, part));
      return (
        unknown &&
        (unknown.type === 'Int' ? ascribe(operator('↑', named(unknown.residue)), 'Int') : named(unknown.residue))
      );
    });
  const [key, bounds] = [fresh(taken, 'key'), unknowns.map(({ residue }) => fresh(taken, `${residue}_lt`))];
  const lines = [
    `have ${key} : ${unknowns.map(({ residue, period }) => `∀ ${residue} : Nat, ${residue} < ${period} → `).join('')}${print(reduced(claim))} := by\n  decide +kernel`,
  ];
  for (const [at, { term, type, period, residue }] of unknowns.entries()) {
    const own = links.filter((link) => same(link.term, term) || same(link.term.args[0]?.args[0] ?? link.term, term));
    const facts = own.map((link) =>
      [link.term, reduced(link.term)].map((side) => `${print(side, 70)} % ${link.modulus}`).join(' = '),
    );
    const witness = `${print(term, 70)} % ${period}`;
    lines.push(
      `obtain ⟨${[residue, bounds[at], ...own.map(({ name }) => name)].join(', ')}⟩ : ∃ ${residue} : Nat, ${[`${residue} < ${period}`, ...facts].join(' ∧ ')} :=\n` +
        `  ⟨${type === 'Int' ? `(${witness}).toNat` : witness}, by omega⟩`,
    );
  }
  lines.push(`specialize ${key} ${unknowns.map(({ residue }, at) => `${residue} ${bounds[at]}`).join(' ')}`);
  const equations = remainders.map(({ term, proof }) => {
    if (!proof.startsWith('(')) return proof;
    const name = fresh(taken, 'same');
    lines.push(`have ${name} : ${print(operator('=', term, reduced(term)))} :=\n  ${proof.slice(1, -1)}`);
    return name;
  });
  lines.push(`rw [${equations.map((name) => `← ${name}`).join(', ')}] at ${key}`);
  const result = named([key, ...premises.map(({ proof }) => proof)].join(' '));
  const divides = target.head === '∣' && valueOf(conclusion.args[1] ?? conclusion) === 0n;
  if (same(conclusion, target)) lines.push(`exact ${result.head}`);
  else if (divides) {
    const lemma = numberType(target, goal) === 'Nat' ? 'Nat.dvd_of_mod_eq_zero' : 'Int.dvd_of_emod_eq_zero';
    lines.push(`exact ${lemma} ${argument({ ...result, form: premises.length > 0 ? 'raw' : 'name' })}`);
  } else lines.push(...(premises.length > 0 ? [`have := ${result.head}`] : []), 'omega');
  return { rules, lines, cases };
}
