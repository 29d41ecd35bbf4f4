import fc from 'fast-check';
import { distil, MAX_SIGNATURE, toSignature } from '../../src/core/cycle/lessons.js';

const awkward = fc.string({
  unit: fc.oneof(
    fc.constantFrom(...'{};≜⟦⟧⟨⟩" \n\t\r\0⊢𝔸/', '\u2028', '\ud800'),
    fc.string({ unit: 'binary', maxLength: 8 }),
  ),
  maxLength: 400,
  size: 'max',
});

function expectSignature(signature) {
  if (signature === undefined) return;
  expect([...signature].length).toBeLessThanOrEqual(MAX_SIGNATURE);
  expect(signature).toMatch(/^\S+(?: \S+)*$/);
  expect(signature).not.toMatch(/[{};≜⟦⟧⟨⟩"\p{Cc}\p{Cs}]/u);
  expect(toSignature(signature)).toBe(signature);
}

test('a signature is one bounded line that a record can hold', () => {
  fc.assert(
    fc.property(awkward, (text) => expectSignature(toSignature(text))),
    { seed: 1 },
  );
  const failures = fc.record({ tried: awkward, error: awkward, goals: fc.array(awkward, { maxLength: 2 }) });
  fc.assert(
    fc.property(failures, (failure) => expectSignature(distil(failure))),
    { seed: 2 },
  );
});

test('text with nothing left in it gives no signature', () => {
  expect(toSignature(' {};\n ')).toBeUndefined();
});

test('a lesson names what was tried, the error and the open goal', () => {
  const goal = 'case succ\nn : Nat\nih : f n = n\n⊢ f (n + 1) = n + 1';
  expect(distil({ tried: 'induction n; simp', error: `unsolved goals\n${goal}`, goals: [goal] })).toBe(
    'tried induction n, simp | unsolved goals | stuck at n : Nat, ih : f n = n ⊢ f (n + 1) = n + 1',
  );
});

test('the target survives a long context', () => {
  const context = Array.from({ length: 60 }, (_, index) => `h${index} : a${index} ≤ b${index}\n`).join('');
  expect(distil({ tried: 'omega', error: 'failed', goals: [`${context}⊢ a / b = c`] })).toMatch(
    /h59 : a59 ≤ b59 ⊢ a \/ b = c$/,
  );
});

test('a lesson holds no path or build progress', () => {
  const error = "✖ [12/14] Building Goal\n/home/someone/work/Goal.lean:3:2: error: no file '/home/someone/x.olean'";
  expect(distil({ tried: 'simp', error, goals: [] })).toBe("tried simp | error: no file '…'");
});
