import fc from 'fast-check';
import Fraction from 'fraction.js';
import { combine } from '../../../src/provers/tactics/algebra/combine.js';
import { compile } from '../../../src/provers/tactics/algebra/compute.js';
import { Polynomial } from '../../../src/provers/tactics/algebra/polynomial.js';
import { enumerate } from '../../../src/provers/tactics/algebra/residues.js';
import { Ring } from '../../../src/provers/tactics/algebra/ring.js';
import { byHints } from '../../../src/provers/tactics/methods/inequalities.js';
import { rationalRoots } from '../../../src/provers/tactics/methods/roots.js';
import { named, numeral, operator } from '../../../src/provers/tactics/term/term.js';
import { openProver } from './support.js';

const { goalsOf } = openProver();
const SEEDED = { seed: 1, numRuns: 100 };
const goalOf = async (locals, claim) => (await goalsOf(`(${locals}) : ${claim}`))[0];
const context = await goalOf('a b : Int', 'True');
const inputs = [named('a'), named('b')];

const { expression } = fc.letrec((tie) => ({
  expression: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(...inputs),
    fc.integer({ min: -5, max: 5 }).map((value) => numeral(value, 'Int')),
    fc.tuple(fc.constantFrom('+', '-', '*'), tie('expression'), tie('expression')).map((parts) => operator(...parts)),
  ),
}));

test('writing a term as a polynomial keeps its value', () => {
  const point = fc.array(fc.bigInt({ min: -20n, max: 20n }), { minLength: 2, maxLength: 2 });
  fc.assert(
    fc.property(expression, point, (term, values) => {
      const ring = new Ring(context);
      const written = ring.write(ring.read(term, 'Int'), 'Int');
      return compile(written, inputs, context)(values) === compile(term, inputs, context)(values);
    }),
    SEEDED,
  );
});

test('finds multipliers for every combination, and they sum to it', () => {
  fc.assert(
    fc.property(fc.array(expression, { minLength: 4, maxLength: 4 }), (terms) => {
      const ring = new Ring(context);
      const [p, q, u, v] = terms.map((term) => ring.read(term, 'Int'));
      const target = p.times(u).plus(q.times(v));
      const multipliers = combine(target, [p, q], Math.max(p.degree + u.degree, q.degree + v.degree));
      return multipliers[0].times(p).plus(multipliers[1].times(q)).key === target.key;
    }),
    SEEDED,
  );
  expect(combine(Polynomial.of(''), [Polynomial.of('a')], 3)).toBeUndefined();
});

test.each([
  ['n : Nat', 'n - (5 : Nat)', 3n, 0n],
  ['n : Int', 'n - (5 : Int)', 3n, -2n],
  ['n : Int', 'n / (2 : Int)', -3n, -2n],
  ['n : Int', 'n % (-5 : Int)', -3n, 2n],
  ['n : Nat', 'n % (0 : Nat) + n / (0 : Nat)', 3n, 3n],
])('computes as Lean does: %s, %s', async (local, text, input, value) => {
  const goal = await goalOf(local, `${text} = 0`);
  expect(compile(goal.target.args[0], [named('n')], goal)([input])).toBe(value);
});

test.each([
  ['(30 : Int) ∣ n ^ (5 : Nat) - n', 30],
  ['(4 : Int) ∣ n ^ (5 : Nat) - n', undefined],
])('enumerates residues only for what is true: %s', async (claim, cases) => {
  const goal = await goalOf('n : Int', claim);
  expect(enumerate(goal, goal.target)?.cases).toBe(cases);
});

test('finds the square for a true inequality, and none for a false one', async () => {
  const hints = async (factor) => {
    const goal = await goalOf('a b : Int', `${factor} * a * b ≤ a ^ 2 + b ^ 2`);
    return byHints(goal, goal.target, 2);
  };
  expect(await hints(2)).toMatch(/^have := Int\.sq_nonneg \((?:a - b|b - a)\)\ngrind$/);
  expect(await hints(3)).toBeUndefined();
});

test('finds the rational roots of a polynomial that has no others', () => {
  const root = fc
    .tuple(fc.integer({ min: -9, max: 9 }), fc.integer({ min: 1, max: 4 }))
    .map(([top, bottom]) => new Fraction(top, bottom));
  fc.assert(
    fc.property(fc.array(root, { minLength: 1, maxLength: 3 }), (roots) => {
      const product = roots.reduce(
        (all, each) => all.times(Polynomial.of('x').minus(Polynomial.of('', each))),
        Polynomial.of(''),
      );
      const coefficients = [...roots, 0].map((_, at) => product.at('x'.repeat(roots.length - at)));
      expect(new Set(rationalRoots(coefficients).map(String))).toEqual(new Set(roots.map(String)));
    }),
    { seed: 1, numRuns: 100 },
  );
  expect(rationalRoots([1, 0, -2].map((each) => new Fraction(each)))).toBeUndefined();
});
