import fc from 'fast-check';
import { Derivation } from '../../../src/provers/tactics/deduce/derive.js';
import { Forms } from '../../../src/provers/tactics/deduce/forms.js';
import { hypothesisRules, ruleOf, Rules } from '../../../src/provers/tactics/deduce/rules.js';
import { Writer } from '../../../src/provers/tactics/deduce/script.js';
import { hypotheses } from '../../../src/provers/tactics/term/goal.js';
import { apply, binder, named, numeral, operator, substitute } from '../../../src/provers/tactics/term/term.js';
import { openProver } from './support.js';

const { goalsOf } = openProver();

const THEOREMS = {
  comm: '∀ (a b : Nat), a * b = b * a',
  cancel: '∀ (a : Nat) {b : Nat}, 0 < b → a * b / b = a',
  left: '∀ (a b : Nat), a ∣ a * b',
  trans: '∀ {a b c : Nat}, a ∣ b → b ∣ c → a ∣ c',
};

const theorems = [];
for (const [name, statement] of Object.entries(THEOREMS))
  theorems.push(ruleOf(name, (await goalsOf(`: ${statement}`))[0].target, 1));

async function derived(statement) {
  const [goal] = await goalsOf(statement, { above: 'opaque P : Nat → Prop\nopaque Q : Nat → Prop' });
  const rules = new Rules([...hypotheses(goal).flatMap(hypothesisRules), ...theorems]);
  const derivation = new Derivation(goal, rules);
  derivation.run(5000);
  return derivation.root.proof && new Writer(new Set(), true).script(derivation.root);
}

test('chains a hypothesis and theorems through a term of the goal', async () => {
  expect(await derived('(x y z : Nat) (h : x ∣ y) : x ∣ y * z')).toBe('exact trans (b := y) h (left _ _)');
});

test('rewrites, and proves the condition of a rule', async () => {
  expect(await derived('(x y : Nat) (h : 0 < y ∧ x ∣ y) : y * x / y = x')).toBe('rw [comm]\nexact cancel _ h.1');
});

test('finds nothing where a condition may fail, or the numbers are of another type', async () => {
  expect(await derived('(x y : Nat) : y * x / y = x')).toBeUndefined();
  expect(await derived('(x y : Int) : x * y = y * x')).toBeUndefined();
});

test('leaves to `omega` only what holds beyond the small samples', async () => {
  const context = '(n : Nat) (h1 : ∀ k, k < 256 → P k) (h2 : ∀ k, Q k → P k) (h3 : Q n)';
  expect(await derived(`${context} : P n`)).toBe('exact h2 _ h3');
});

test('works out no tower of powers', async () => {
  expect(await derived('(a n m : Nat) (h : (a ^ 2 ^ n) ^ 2 ^ m = 7) : a ∣ a * n')).toBe('exact left _ _');
});

test('a pattern that matches a term is filled in to that term', () => {
  const over = (names) =>
    fc.letrec((tie) => ({
      term: fc.oneof(
        { maxDepth: 3 },
        fc.constantFrom(...names).map((name) => (/\d/.test(name) ? numeral(Number(name)) : named(name))),
        fc
          .tuple(tie('term'), fc.constantFrom('+', '*', '::'), tie('term'))
          .map(([left, head, right]) => operator(head, left, right)),
        tie('term').map((inner) => apply('g', inner)),
      ),
    })).term;
  const property = fc.property(over(['a', 'b', '1']), over(['x', '2']), over(['y']), (shape, a, b) => {
    const forms = new Forms();
    const { conclusion } = ruleOf(
      'rule',
      binder('∀', 'a', named('Nat'), binder('∀', 'b', named('Nat'), apply('P', shape))),
      1,
    );
    const term = forms.of(apply('P', substitute(substitute(shape, named('a'), a), named('b'), b)));
    const bindings = [];
    expect(forms.match(conclusion, term, bindings)).toBe(true);
    expect(forms.fill(conclusion, bindings)).toBe(term);
  });
  fc.assert(property, { seed: 8, numRuns: 200 });
});
