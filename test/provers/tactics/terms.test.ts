import fc from 'fast-check';
import { keepItems } from '../../../src/provers/tactics/finish/lists.js';
import { theoremsIn } from '../../../src/provers/tactics/environment/theorems.js';
import { readGoals, statementOf } from '../../../src/provers/tactics/term/goal.js';
import { INFIX_SYMBOLS } from '../../../src/provers/tactics/term/notation.js';
import { parse } from '../../../src/provers/tactics/term/parse.js';
import { print } from '../../../src/provers/tactics/term/print.js';
import { apply, named, numeral, operator, same } from '../../../src/provers/tactics/term/term.js';

const SEEDED = { seed: 1, numRuns: 300 };

const { term } = fc.letrec((tie) => ({
  term: fc.oneof(
    { maxDepth: 4 },
    fc.constantFrom('a', 'xs', 'List.length', 'h₀', 'α').map(named),
    fc.integer({ min: -9, max: 99 }).map((value) => numeral(value)),
    fc.tuple(fc.constantFrom(...INFIX_SYMBOLS, '⋆'), tie('term'), tie('term')).map((parts) => operator(...parts)),
    fc.tuple(fc.constantFrom('¬', '-', '!'), tie('term')).map((parts) => operator(...parts)),
    fc.array(tie('term'), { minLength: 1, maxLength: 3 }).map((args) => apply('f', ...args)),
  ),
}));

test('reads back every term that it prints', () => {
  fc.assert(
    fc.property(term, (each) => same(parse(print(each)), each)),
    SEEDED,
  );
});

test('reads any text without throwing', () => {
  const token = fc.constantFrom(
    ...'( ) [ ] ⟨ ⟩ { } , : ∀ ∃ fun => if then else match | a 1 + - ¬ ↑ . constructor'.split(' '),
  );
  fc.assert(
    fc.property(fc.array(token), (tokens) => typeof print(parse(tokens.join(' '))) === 'string'),
    SEEDED,
  );
});

test.each([
  ['calls', `${'f ('.repeat(10_000)}a${')'.repeat(10_000)}`],
  ['sums', `${'a + '.repeat(10_000)}a`],
  ['arrows', `${'p → '.repeat(10_000)}p`],
  ['binders', `∀ ${'(a : Nat) '.repeat(10_000)}, p`],
  ['projections', `(f a)${'.1'.repeat(10_000)}`],
])('keeps as text %s that are nested 10,000 deep', (_, printed) => {
  expect(parse(printed)).toEqual({ form: 'raw', head: printed, args: [] });
});

test.each([
  ['(2 : Int) ^ n + (-3 : Int)', '(2 : Int) ^ n + -3'],
  ['(↑n : Int) ∣ z ^ (2 : Nat)', '(n : Int) ∣ z ^ 2'],
  ['∀ (i : Nat), i < Array.size a → a[i + (1 : Nat)]! = b[i]?', '∀ (i : Nat), i < Array.size a → a[i + 1]! = b[i]?'],
  ['f (match t with\n  | T.leaf => x) = y', 'f (match t with | T.leaf => x) = y'],
  ['f x = if p then\n  have a := x;\n  a\n else y', 'f x = (if p then have a := x; a else y)'],
])('prints %j as %j', (printed, expected) => {
  expect(print(parse(printed)).replace(/\(\((.*)\)\)/, '($1)')).toBe(expected);
});

test('names what Lean leaves nameless, and tells data from proofs', () => {
  const [first, second] = readGoals(
    'case a.cons\nα : Type u_1\ninst✝ : BEq α\nN : Nat\nhead✝ : α\ntail✝ : List α\ntail_ih✝ :\n  Sorted tail✝\nh : Small N\n⊢ Sorted (head✝ :: tail✝)\n\ncase nil\n⊢ True',
  );
  expect(first.renames).toEqual(['x', 'xs', 'ih']);
  expect(first.locals.map(({ role }) => role)).toEqual(['type', 'instance', 'data', 'data', 'data', 'proof', 'proof']);
  expect(statementOf(first.locals, first.target)).toBe(
    '{α : Type _} [BEq α] (N : Nat) (x : α) (xs : List α) (ih : Sorted xs) (h : Small N) : Sorted (x :: xs)',
  );
  expect(second).toMatchObject({ tag: 'nil', locals: [] });
});

test('finds theorems by their full names, and sees which are open', () => {
  const text =
    'namespace A\nsection\n@[simp] private theorem t (n : Nat) : n = n := rfl -- sorry\nend\ntheorem u : True := sorry\nend A\ntheorem v : True := trivial\n';
  expect(theoremsIn(text).map(({ name, open }) => [name, open])).toEqual([
    ['A.t', false],
    ['A.u', true],
    ['v', false],
  ]);
});

test('drops arguments from lists, and a list that it empties', () => {
  expect(keepItems('simp [a, b] <;> grind +lax [c]\nexact [d]', (item) => item === 'b')).toBe(
    'simp [b] <;> grind +lax\nexact [d]',
  );
});
