import { withHoles } from '../../../src/provers/model/check/holes.js';

const UNSOLVED = 'unsolved goals\n⊢ P';

/** The error stands at the ‸. */
function holed(marked, message) {
  const start = marked.indexOf('‸');
  return withHoles(marked.replace('‸', ''), [{ message, span: { start, end: start + 1 } }]);
}

test.each([
  ['by\n  intro h\n  simp [a,\n    ‸b]\n  omega', 'failed', 'by\n  intro h\n  sorry\n  omega'],
  ['by\n  intro h; ‸bad; omega', 'failed', 'by\n  intro h; sorry; omega'],
  ['by\n  have h : Q := by ‸bad\n  omega', 'failed', 'by\n  have h : Q := by sorry\n  omega'],
  ['by\n  have h : Q := foo ‸bad\n  omega', 'failed', 'by\n  have h : Q := by sorry\n  omega'],
  ['by\n  exact ⟨by ‸bad, by simp⟩', 'failed', 'by\n  exact ⟨by sorry, by simp⟩'],
  ['by\n  calc a = b := ‸bad\n    _ = c := rfl', 'failed', 'by\n  calc a = b := by sorry\n    _ = c := rfl'],
  ['by\n  cases x with\n  | a => ‸bad\n  | b => rfl', 'failed', 'by\n  cases x with\n  | a => sorry\n  | b => rfl'],
  [
    'by\n  cases x with\n  ‸| a => simp\n  | b => rfl',
    UNSOLVED,
    'by\n  cases x with\n  | a => simp\n         sorry\n  | b => rfl',
  ],
  ['by\n  constructor\n  ‸· simp\n  · rfl', UNSOLVED, 'by\n  constructor\n  · simp\n    sorry\n  · rfl'],
  ['‸by\n  constructor', `${UNSOLVED}\n\n⊢ Q`, 'by\n  constructor\n  sorry\n  sorry'],
  ['by\n  simp\n  ‸omega\n  rfl', 'No goals to be solved', 'by\n  simp'],
  ['foo ‸bad', 'failed', 'by sorry'],
])('%j with the error %j', (proof, message, expected) => {
  expect(holed(`theorem t : P := ${proof}\n`, message)).toBe(`theorem t : P := ${expected}\n`);
});

test('a helper whose statement is wrong is dropped', () => {
  expect(holed('theorem h : ‸Bad := by simp\ntheorem t : P := h', 'failed')).toBe('\ntheorem t : P := h');
});
