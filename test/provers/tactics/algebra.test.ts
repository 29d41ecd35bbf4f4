import fc from 'fast-check';
import { combine } from '../../../src/provers/tactics/algebra/combine.js';
import { compile } from '../../../src/provers/tactics/algebra/compute.js';
import { Polynomial } from '../../../src/provers/tactics/algebra/polynomial.js';
import { enumerate } from '../../../src/provers/tactics/algebra/residues.js';
import { Ring } from '../../../src/provers/tactics/algebra/ring.js';
import { byHints } from '../../../src/provers/tactics/methods/inequalities.js';
import { readGoals } from '../../../src/provers/tactics/term/goal.js';
import { named, numeral, operator } from '../../../src/provers/tactics/term/term.js';

const SEEDED = { seed: 1, numRuns: 100 };
const goalOf = (text) => readGoals(text)[0];
const context = goalOf('a b : Int\n⊢ True');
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
])('computes as Lean does: %s, %s', (local, text, input, value) => {
  const goal = goalOf(`${local}\n⊢ ${text}`);
  expect(compile(goal.target, [named('n')], goal)([input])).toBe(value);
});

test.each([
  ['(30 : Int) ∣ n ^ (5 : Nat) - n', 30],
  ['(4 : Int) ∣ n ^ (5 : Nat) - n', undefined],
])('enumerates residues only for what is true: %s', (claim, cases) => {
  const goal = goalOf(`n : Int\n⊢ ${claim}`);
  expect(enumerate(goal, goal.target)?.cases).toBe(cases);
});

test('finds the square for a true inequality, and none for a false one', () => {
  const hints = (factor) => {
    const goal = goalOf(`a b : Int\n⊢ (${factor} : Int) * a * b ≤ a ^ (2 : Nat) + b ^ (2 : Nat)`);
    return byHints(goal, goal.target, 2);
  };
  expect(hints(2)).toMatch(/^have := Int\.sq_nonneg \((?:a - b|b - a)\)\ngrind$/);
  expect(hints(3)).toBeUndefined();
});
