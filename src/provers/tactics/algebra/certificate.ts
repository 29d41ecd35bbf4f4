import { solve } from 'yalps';
import { argument, print } from '../term/print.js';
import { isDense } from './types.js';
import { numeral, operator, type Term } from '../term/term.js';
import type { Constraint } from './constraints.js';
import { atomsOf, monomialsUpTo, Polynomial } from './polynomial.js';
import type { Ring } from './ring.js';
import { squareBases } from './squares.js';

const MAX_COLUMNS = 1200;
const MAX_DEGREE = 8;

/** A consequence of the constraints: the product of some of them, of a square, and, for an equation, of anything. */
interface Product {
  factors: Constraint[];
  square?: Polynomial;
  multiplier?: Polynomial;
}

/** 0 is linear arithmetic, 1 adds squares and products of two, and 2 adds products of three. */
export type ProductDepth = 0 | 1 | 2;

function* products(constraints: Constraint[], depth: ProductDepth): Generator<Product> {
  for (const constraint of constraints) yield { factors: [constraint] };
  if (depth === 0) return;
  const values = constraints.map(({ value }) => value);
  const atoms = atomsOf(values);
  const highest = Math.max(2, ...values.map((value) => value.degree));
  const degree = Math.min(highest + (depth === 2 && highest <= 3 ? 1 : 0), MAX_DEGREE);
  const bounds = constraints.filter(({ sign, value }) => sign !== '=' && value.degree > 0);
  const squares = squareBases(values, atoms, highest, depth === 2);
  for (const square of squares) yield { factors: [], square };
  for (const equation of constraints.filter(({ sign }) => sign === '=')) {
    for (const monomial of monomialsUpTo(atoms, degree - equation.value.degree, 40).slice(1)) {
      yield { factors: [equation], multiplier: Polynomial.of(monomial) };
    }
  }
  let layer = bounds.map((bound, last) => ({ factors: [bound], last, degree: bound.value.degree }));
  for (let count = 2; count <= (depth === 1 ? 2 : degree); count++) {
    layer = layer
      .flatMap((product) =>
        bounds
          .map((bound, last) => ({
            factors: [...product.factors, bound],
            last,
            degree: product.degree + bound.value.degree,
          }))
          .slice(product.last),
      )
      .filter((product) => product.degree <= degree)
      .slice(0, MAX_COLUMNS);
    yield* layer;
    if (count > 2) continue;
    for (const square of squareBases(values, atoms, highest, false)) {
      for (const bound of bounds)
        if (bound.value.degree + 2 * square.degree <= highest) yield { factors: [bound], square };
    }
  }
}

function valueOf({ factors, square, multiplier }: Product): Polynomial {
  const parts = [
    ...factors.map(({ value }) => value),
    ...(square ? [square, square] : []),
    ...(multiplier ? [multiplier] : []),
  ];
  return parts.reduce((a, b) => a.times(b));
}

const isStrict = ({ factors, square }: Product): boolean => !square && factors.every(({ sign }) => sign === '>');
const isGiven = ({ factors, square, multiplier }: Product): boolean => factors.length === 1 && !square && !multiplier;

/** Products that sum to a contradiction, found by linear programming. Rounding can mislead it, and Lean will say so. */
export function contradiction(constraints: Constraint[], depth: ProductDepth): Product[] | undefined {
  const columns = new Map<Product, Map<string, number>>();
  const rows = new Map([['strict', { equal: 1 }]]);
  for (const product of products(constraints, depth)) {
    if (columns.size >= MAX_COLUMNS) break;
    const entries = [...valueOf(product).terms].map(([monomial, value]): [string, number] => [
      monomial,
      value.valueOf(),
    ]);
    const scale = Math.max(1e-9, ...entries.map(([, value]) => Math.abs(value)));
    for (const [monomial] of entries) rows.set(monomial, { equal: 0 });
    for (const sign of product.factors[0]?.sign === '=' ? [1, -1] : [1]) {
      const column = new Map(entries.map(([monomial, value]) => [monomial, (sign * value) / scale]));
      column.set('strict', Number(isStrict(product)));
      column.set(
        'cost',
        isGiven(product) && !product.factors[0]!.hint && !product.factors[0]!.isImplicit
          ? 0.001
          : entries.length + product.factors.length,
      );
      columns.set({ ...product }, column);
    }
  }
  rows.set('', { equal: 0 });
  columns.set(
    { factors: [] },
    new Map([
      ['', 1],
      ['strict', 1],
    ]),
  );
  const solution = solve(
    { direction: 'minimize', objective: 'cost', constraints: rows, variables: columns },
    { maxPivots: 1500, precision: 1e-9 },
  );
  if (solution.status !== 'optimal') return undefined;
  return solution.variables.map(([product]) => product).filter(({ factors, square }) => factors.length > 0 || square);
}

const widestType = (ring: Ring): string => ring.atoms.find(({ type }) => isDense(type))?.type ?? 'Int';

/** The same for Mathlib: `linarith` with just the products that it needs. `denial` names the denied target. */
export function linarithFor(ring: Ring, found: Product[], denial: string): string {
  const type = widestType(ring);
  const written = (value: Polynomial): Term => ring.write(value, type);
  const enclosed = (proof: string): string =>
    /\s/.test(proof) && !/^\(.*\)(?:\.le)?$/.test(proof) ? `(${proof})` : proof;
  const proofOf = ({ value, sign, proof }: Constraint): string =>
    proof ??
    `show ${print(sign === '=' ? operator('=', written(value), numeral(0, type)) : operator(sign === '>' ? '<' : '≤', numeral(0, type), written(value)))} by ${type === 'Int' ? 'omega' : 'linarith'}`;
  const hints = found.flatMap((product) => {
    const { factors, square, multiplier } = product;
    if (isGiven(product))
      return (
        (factors[0]!.isImplicit &&
          factors[0]!.proof?.replace(/^sub_\w+\.2 (?:<\| )?/, '').replace(/^\((.*)\)$/, '$1')) ||
        []
      );
    if (multiplier) return `mul_eq_zero_of_left ${enclosed(proofOf(factors[0]!))} ${argument(written(multiplier))}`;
    const strict = isStrict(product);
    const proofs = factors.map((factor) =>
      factor.sign === '>' && !strict ? `${enclosed(proofOf(factor))}.le` : proofOf(factor),
    );
    if (square) proofs.push(`sq_nonneg ${argument(written(square))}`);
    return proofs.reduce((a, b) => `${strict ? 'mul_pos' : 'mul_nonneg'} ${enclosed(a)} ${enclosed(b)}`);
  });
  const denies = found.some((product) => !isGiven(product) && product.factors.some((factor) => factor.denial));
  const given = new Set(found.flatMap(({ factors }) => factors.flatMap(({ hint }) => hint ?? [])));
  const list = hints.length > 0 ? ` [${[...new Set(hints)].join(', ')}]` : '';
  return [...(denies ? [`by_contra! ${denial}`] : []), ...given, `linarith${list}`].join('\n');
}

/** The tactics that put a contradiction's nonlinear facts in reach of `grind`. */
export function hintsFor(ring: Ring, found: Product[]): string[] {
  const type = widestType(ring);
  const written = (value: Polynomial): ReturnType<Ring['write']> => ring.write(value, type);
  const known = ({ value }: Constraint): string =>
    type === 'Int' && value.degree <= 1 && value.atoms.every((atom) => ring.atomOf(atom).term.form !== 'operator')
      ? '(by omega)'
      : '(by grind)';
  const hints = found.flatMap((product) => {
    if (isGiven(product)) return [];
    const { factors, square, multiplier } = product;
    const terms = factors.map(({ value }) => written(value));
    if (multiplier)
      return `have : ${print(operator('=', operator('*', terms[0]!, written(multiplier)), numeral(0, type)))} := by grind`;
    if (square && factors.length === 0 && type === 'Int') return `have := Int.sq_nonneg ${argument(written(square))}`;
    const proofs = factors.map(known);
    if (square) {
      terms.push(operator('^', written(square), numeral(2, 'Nat')));
      proofs.push(type === 'Int' ? '(Int.sq_nonneg _)' : 'Lean.Grind.OrderedRing.sq_nonneg');
    }
    const [relation, lemma] = isStrict(product) ? ['<', 'mul_pos'] : ['≤', 'mul_nonneg'];
    const proof = proofs.reduce((a, b) => `(${type}.${lemma} ${a} ${b})`).replace(/^\((.*)\)$/, '$1');
    return `have : ${print(
      operator(
        relation,
        numeral(0, type),
        terms.reduce((a, b) => operator('*', a, b)),
      ),
    )} := ${proof}`;
  });
  const denies = found.some((product) => !isGiven(product) && product.factors.some(({ denial }) => denial));
  const given = found.flatMap(({ factors }) => factors.flatMap(({ hint }) => hint ?? []));
  return [...new Set([...(denies ? ['false_or_by_contra'] : []), ...given, ...hints])];
}
