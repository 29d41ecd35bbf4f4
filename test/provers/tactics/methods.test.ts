import { execFileSync } from 'node:child_process';
import { workpiece, toolchain } from '../../support/lean.js';
import { scratch } from '../../support/scratch.js';
import { assignment, openProver } from './support.js';

const { gate, prover, checked } = openProver();

const INSERTION = `
def put (x : Nat) : List Nat → List Nat
  | [] => [x]
  | y :: ys => if x ≤ y then x :: y :: ys else y :: put x ys
def order : List Nat → List Nat
  | [] => []
  | x :: xs => put x (order xs)
`;
const FIND = `
def seek (a : Array Nat) (i : Nat) : Nat := if i < a.size then (if a[i]! = 0 then i else seek a (i + 1)) else a.size
`;

test.each([
  ['residues by prime powers', '', '(n : Int) : 546 ∣ n ^ 13 - n', /coe_lcm_dvd/],
  ['the period of a power', '', '(n : Nat) : (3 ^ (4 * n + 1) + 2) % 5 = 0', /period_mod/],
  ['an equation with no solution by some modulus', '', '(x y : Int) : x ^ 2 + y ^ 2 ≠ 1999', /% 4/],
  ['a quotient', '', '(a b : Int) : a + b ∣ a ^ 5 + b ^ 5', /exact ⟨a \^ 4/],
  ['a Bézout combination', '', '(n : Nat) : Nat.gcd (n ^ 2 + 2) (n + 1) ∣ 3', /natCast_dvd_natCast/],
  ['squares', '', '(a b c : Int) : a * b + b * c + c * a ≤ a * a + b * b + c * c', /sq_nonneg/],
  ['a product of hypotheses', '', '(a b : Rat) (ha : 1 < a) (hb : 1 < b) : a + b < a * b + 1', /mul_pos/],
  ['a bounded range', '', '(a b : Nat) (h : a * a + b * b = 25) (k : b < a) : a = 4 ∨ a = 5', /decide|rfl/],
  ['a polynomial witness', '', '(n : Int) : ∃ a b : Int, 2 * n + 1 = a * a - b * b', /refine ⟨/],
  ['induction from a bound', '', '(n : Nat) (h : 4 ≤ n) : n * n ≤ 2 ^ n', /induction/],
  [
    'a discovered lemma',
    INSERTION,
    '(z : Nat) (xs : List Nat) : z ∈ order xs ↔ z ∈ xs',
    /theorem goal_mem_put|generalize/,
  ],
  ['a loop invariant', FIND, '(a : Array Nat) : ∀ k, k < seek a 0 → a[k]! ≠ 0', /refine \(\?_ : ∀/],
])('proves with %s', async (_, definitions, statement, method) => {
  const piece = await workpiece(gate, `${definitions}\ntheorem goal ${statement} := by sorry\n`);
  const outcome = await prover.attempt(assignment(piece));
  expect(outcome).toMatchObject({ kind: 'proved', verdict: { restsOn: [], warnings: [] } });
  expect([...outcome.proof.helpers, ...outcome.proof.fills].join('\n')).toMatch(method);
});

test('uses the tactics that a project imports, and no others', async () => {
  const root = scratch({
    'Extra.lean': [
      '@[irreducible] def Sealed (n : Nat) : Prop := n = n',
      'macro "aesop" : tactic => `(tactic| with_unfolding_all exact Eq.refl _)',
    ].join('\n'),
  });
  execFileSync(`${toolchain.prefix}/bin/lean`, ['Extra.lean', '-o', 'Extra.olean'], { cwd: root });
  const text = 'import Extra\ntheorem goal (n : Nat) : Sealed n := by sorry\n';
  checked.length = 0;
  const outcome = await prover.attempt(assignment(await workpiece(gate, text, { root, searchPath: [root] })));
  expect(outcome.proof.fills).toEqual(['aesop']);
  expect(checked.filter((tail) => tail.includes('theorem goal') && tail.includes('norm_num'))).toEqual([]);
});
