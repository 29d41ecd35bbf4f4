import fc from 'fast-check';
import { keepItems } from '../../../src/provers/tactics/finish/lists.js';
import { statementOf } from '../../../src/provers/tactics/term/goal.js';
import { print } from '../../../src/provers/tactics/term/print.js';
import { workpiece } from '../../support/lean.js';
import { assignment, openProver } from './support.js';

const { gate, prover, goalsOf } = openProver();

const CONTEXT = '(n : Nat) (z : Int) (a : Array Nat) (xs : List Nat) (f : Nat → Nat)';

test.each([
  '(2 : Int) ^ n + -3 = 1',
  '(n : Int) ∣ z ^ 2',
  '∀ (i : Nat), i < Array.size a → a[i + 1]! = Option.getD xs[i]? 0',
  'f (match xs with | [] => 0 | [_] => 1 | x :: _ :: _ => x) = n',
  'f n = (if n < 2 then let k : Nat := f 0; k + 1 else n)',
  '∃ (k : Nat), k ∉ n :: xs ∧ (k, n) ≠ (0, 1) ∧ #[1, 2] = a',
])('prints %s as it was written', async (claim) => {
  const [goal] = await goalsOf(`${CONTEXT} : ${claim}`);
  expect(print(goal.target)).toBe(claim);
});

const { number } = fc.letrec((tie) => ({
  number: fc.oneof(
    { maxDepth: 4 },
    fc.constantFrom('n', '0', '7', 'xs.length', 'a[n]!', 'z.toNat'),
    fc
      .tuple(tie('number'), fc.constantFrom(...'+-*/%^', '<<<', '&&&'), tie('number'))
      .map((parts) => `(${parts.join(' ')})`),
    tie('number').map((inner) => `(f ${inner})`),
    fc.tuple(tie('number'), tie('number')).map(([one, other]) => `(if n ≤ ${one} then ${other} else n)`),
    tie('number').map((inner) => `(xs.map fun n => n + ${inner}).sum`),
  ),
}));

test('Lean reads back each term as it was', () =>
  fc.assert(
    fc.asyncProperty(number, async (term) => {
      const [first] = await goalsOf(`${CONTEXT} : n = ${term}`);
      const [second] = await goalsOf(`${CONTEXT} : ${print(first.target)}`);
      expect(second.key).toBe(first.key);
    }),
    { seed: 1, numRuns: 25 },
  ));

test('names what Lean leaves nameless, and tells data from proofs', async () => {
  const above = 'opaque Sorted {α : Type _} : List α → Prop\nstructure Map (n : Nat) where\n  run : Nat → Nat';
  const statement = '{α : Type _} [BEq α] (N : Nat) (m : Map N) (l : List α) : Sorted l';
  const [nil, cons] = await goalsOf(statement, { above, script: 'induction l' });
  expect([nil.tag, cons.renames]).toEqual(['nil', ['x', 'xs', 'ih']]);
  expect(cons.locals.map(({ role }) => role)).toEqual(['type', 'instance', 'data', 'data', 'data', 'data', 'proof']);
  expect(statementOf(cons.locals, cons.target)).toBe(
    '{α : Type _} [BEq α] (N : Nat) (m : Map N) (x : α) (xs : List α) (ih : Sorted xs) : Sorted (x :: xs)',
  );
});

test("tells Lean's connectives from constructors of the same names, and writes a keyword as a name", async () => {
  const above = 'inductive Form | And | Not | Eq\nopen Form';
  const [goal] = await goalsOf('(«from» : Nat) : «from» = 1 ∧ ¬«from» = 2', { above });
  expect(print(goal.target)).toBe('«from» = 1 ∧ ¬«from» = 2');
});

test('leaves out what is too deep, and still tells such goals apart', async () => {
  const deep = (last) => `(f : Nat → Nat) : ${'f ('.repeat(200)}${last}${')'.repeat(200)} = 0`;
  const above = 'set_option maxRecDepth 10000';
  const [[one], [other]] = [await goalsOf(deep(1), { above }), await goalsOf(deep(2), { above })];
  expect(one.key).toContain('⋯');
  expect(one.key).not.toBe(other.key);
});

const LANGUAGE = `inductive Path : Nat → Nat → Prop
  | here : Path a a
  | step : Path (a + 1) b → Path a b
def double : Nat → Nat
  | 0 => 0
  | n + 1 => double n + 2
`;
const CLAIMS = ['(h : Path a b) : a ≤ b', '(n : Nat) : double n = 2 * n', '(h : Path a b) (k : Path b c) : Path a c'];
const notations = fc.subarray(
  [
    'infix:50 " ⇝ " => Path',
    'notation "⟪" a " to " b "⟫" => Path a b',
    'prefix:max "²" => double',
    'infixl:20 " ⊞ " => HMul.hMul',
    'notation a " below " b => a ≤ b',
    'set_option pp.all true',
    'set_option pp.maxSteps 1',
  ],
  { minLength: 1 },
);

test('a notation or a printing option never changes a proof', async () => {
  const proofOf = async (lines, claim) => {
    const piece = await workpiece(gate, `${LANGUAGE}${lines.join('\n')}\ntheorem goal ${claim} := by sorry\n`);
    return (await prover.attempt(assignment(piece))).proof;
  };
  const plain = new Map();
  for (const claim of CLAIMS) plain.set(claim, await proofOf([], claim));
  expect([...plain.values()]).not.toContain(undefined);
  await fc.assert(
    fc.asyncProperty(notations, fc.constantFrom(...CLAIMS), async (lines, claim) => {
      expect(await proofOf(lines, claim)).toEqual(plain.get(claim));
    }),
    { seed: 1, numRuns: 6 },
  );
});

test('drops arguments from lists, and a list that it empties', () => {
  expect(keepItems('simp [a, b] <;> grind +lax [c]\nexact [d]', (item) => item === 'b')).toBe(
    'simp [b] <;> grind +lax\nexact [d]',
  );
});
