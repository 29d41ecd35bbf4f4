import { headOf, withFreeNames } from '../../src/inplace/helpers.js';

test.each([
  ['/-- A theorem of note. -/\n@[simp] private theorem A.b : True := sorry', 'N.A.b', { name: 'A.b', isPrivate: true }],
  ['open Nat in\ntheorem _root_.b.{u} : True := sorry', 'b', { name: 'b', isPrivate: false }],
  [
    'mutual\n  theorem a : True := sorry\n  private theorem b : True := sorry\nend',
    'b',
    { name: 'b', isPrivate: true },
  ],
  ['private instance : Inhabited Nat := sorry', 'instInhabitedNat', { isPrivate: false }],
])('reads the head of %j', (text, name, head) => {
  expect(headOf(text, { name, span: { start: 0, end: text.length } })).toEqual(head);
});

test('a helper is renamed by its own name, whatever its comment says and however it is written', () => {
  const helpers = ['/-- Like\ntheorem other. -/\ntheorem step : True := trivial', 'theorem «a b» : True := step'];
  expect(withFreeNames({ helpers, fills: ['exact «a b»'] }, new Set(['step', '«a b»']))).toEqual({
    helpers: [helpers[0].replace('step', 'step_2'), 'theorem «a b_2» : True := step_2'],
    fills: ['exact «a b_2»'],
  });
});
