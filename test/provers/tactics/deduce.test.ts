import fc from 'fast-check';
import { Derivation } from '../../../src/provers/tactics/deduce/derive.js';
import { Forms } from '../../../src/provers/tactics/deduce/forms.js';
import { hypothesisRules, ruleOf, Rules } from '../../../src/provers/tactics/deduce/rules.js';
import { Writer } from '../../../src/provers/tactics/deduce/script.js';
import { hypotheses, readGoals } from '../../../src/provers/tactics/term/goal.js';
import { parse } from '../../../src/provers/tactics/term/parse.js';

const THEOREMS = {
  comm: '∀ (a b : Nat), a * b = b * a',
  cancel: '∀ (a : Nat) {b : Nat}, 0 < b → a * b / b = a',
  left: '∀ (a b : Nat), a ∣ a * b',
  trans: '∀ {a b c : Nat}, a ∣ b → b ∣ c → a ∣ c',
};

function derived(printed) {
  const [goal] = readGoals(printed);
  const rules = new Rules([
    ...hypotheses(goal).flatMap((local) => hypothesisRules(local, goal.locals)),
    ...Object.entries(THEOREMS).map(([name, statement]) => ruleOf(name, parse(statement), [], 1)),
  ]);
  const derivation = new Derivation(goal, rules);
  derivation.run(5000);
  return derivation.root.proof && new Writer(new Set(), true).script(derivation.root);
}

test('chains a hypothesis and theorems through a term of the goal', () => {
  expect(derived('x y z : Nat\nh : x ∣ y\n⊢ x ∣ y * z')).toBe('exact trans (b := y) h (left _ _)');
});

test('rewrites, and proves the condition of a rule', () => {
  expect(derived('x y : Nat\nh : 0 < y ∧ x ∣ y\n⊢ y * x / y = x')).toBe('rw [comm]\nexact cancel _ h.1');
});

test('finds nothing where a condition may fail, or the numbers are of another type', () => {
  expect(derived('x y : Nat\n⊢ y * x / y = x')).toBeUndefined();
  expect(derived('x y : Int\n⊢ x * y = y * x')).toBeUndefined();
});

test('leaves to `omega` only what holds beyond the small samples', () => {
  const context = 'n : Nat\nh1 : ∀ (k : Nat), k < (256 : Nat) → P k\nh2 : ∀ (k : Nat), Q k → P k\nh3 : Q n';
  expect(derived(`${context}\n⊢ P n`)).toBe('exact h2 _ h3');
});

test('works out no tower of powers', () => {
  expect(derived('a n m : Nat\nh : (a ^ (2 : Nat) ^ n) ^ (2 : Nat) ^ m = (7 : Nat)\n⊢ a ∣ a * n')).toBe(
    'exact left _ _',
  );
});

test('a pattern that matches a term is filled in to that term', () => {
  const over = (names) =>
    fc.letrec((tie) => ({
      term: fc.oneof(
        { maxDepth: 3 },
        fc.constantFrom(...names),
        fc.tuple(tie('term'), fc.constantFrom('+', '*', '::'), tie('term')).map((parts) => `(${parts.join(' ')})`),
        tie('term').map((inner) => `(g ${inner})`),
      ),
    })).term;
  const property = fc.property(over(['a', 'b', '1']), over(['x', '2']), over(['y']), (shape, a, b) => {
    const forms = new Forms();
    const { conclusion } = ruleOf('rule', parse(`∀ (a b : Nat), P ${shape}`), [], 1);
    const term = forms.of(parse(`P ${shape.replace(/[ab]/g, (name) => (name === 'a' ? a : b))}`));
    const bindings = [];
    expect(forms.match(conclusion, term, bindings)).toBe(true);
    expect(forms.fill(conclusion, bindings)).toBe(term);
  });
  fc.assert(property, { seed: 8, numRuns: 200 });
});
