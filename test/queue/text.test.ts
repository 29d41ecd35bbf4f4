import fc from 'fast-check';
import { fileCommands } from '../../src/core/leanText/commands.js';
import { codeOf, mask } from '../../src/core/leanText/lexer.js';
import { privateHelper } from '../../src/core/leanText/render.js';
import { withImports } from '../../src/queue/text/compose.js';
import { closersOf, isContext } from '../../src/queue/text/scopes.js';

const CONTEXT = [
  'open Nat',
  'variable (n : Nat)\n  (m : Nat)',
  'local infixl:65 " ⊕ " => f',
  'attribute [local simp] f',
];
const OTHERS = [
  'def f := "\nopen Nat\n"',
  '@[simp]\ntheorem t : True := by\n  open Nat in\n  trivial',
  'open Nat in\ndef g := 1',
  'set_option maxRecDepth 9 in theorem u : True := trivial',
  'mutual\ndef a := 1\ndef b := 2\nend',
  'structure S where\n  private mk ::\n  x : Nat\nderiving Repr',
  "def q := '\"'",
  'local instance : Inhabited S := ⟨⟨0⟩⟩',
  'attribute [simp] f',
  'omit [BEq α]\n  [Ord α] in\nunseal f in\n@[simp] theorem v : True := trivial',
  'deriving instance Repr for S',
  'def r := r#"\n"\nopen Nat"#',
  'elab "go" : tactic => do\n  open Lean in\n  unsafe go',
];

test('commands are told apart, whatever stands between them', () => {
  const gap = fc.constantFrom('\n', '\n\n', ' -- def x\n', '\n/- /- nested -/\nopen X -/\n', '\n/-- doc -/ ');
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.constantFrom(...CONTEXT, ...OTHERS), gap)), (parts) => {
      const text = `import Std\n${parts.flat().join('')}`;
      const found = fileCommands(text).map((command) => [text.slice(command.start, command.end), isContext(command)]);
      expect(found).toEqual(parts.map(([command]) => [command, CONTEXT.includes(command)]));
    }),
    { seed: 3, numRuns: 300 },
  );
});

test('masking keeps every offset', () => {
  const text = fc.string({ unit: fc.constantFrom('/-', '-/', '--', '"', "'", '\\', '\n', 'r#', '𝔸', '«', '»', ' ') });
  fc.assert(
    fc.property(text, (given) => mask(given).length === given.length),
    { seed: 3 },
  );
});

test('code is the same under comments, and not under a changed string', () => {
  expect(codeOf('\uFEFF/- a -/\r\ndef s := "x" -- b\r\n')).toBe(codeOf('def s := "x"'));
  expect(codeOf('def s := "-- x"')).not.toBe(codeOf('def s := "-- y"'));
});

test('open scopes are closed, innermost first', () => {
  const text = 'namespace A.B\n  section S\n  def x := 1\n  end S\nend B\nnoncomputable section\nnamespace C\n';
  expect(closersOf(fileCommands(text))).toEqual(['end C', 'end', 'end A']);
});

test('an import is added once, after the header', () => {
  const paths = ['library/Unsorry/A.lean', 'library/Unsorry/3X.lean'];
  expect(withImports('import Unsorry.A\n\ndef x := 1', paths)).toBe(
    'import Unsorry.A\nimport Unsorry.«3X»\n\ndef x := 1',
  );
});

test.each([
  ['/-- a theorem -/\n@[simp] theorem t', '/-- a theorem -/\n@[simp] private theorem t'],
  ['/-- Doc. -/ theorem t', '/-- Doc. -/ private theorem t'],
  ['open Nat in noncomputable def d', 'open Nat in private noncomputable def d'],
  ['private\ntheorem t', 'private\ntheorem t'],
])('a helper is made private: %j', (helper, expected) => {
  expect(privateHelper(helper)).toBe(expected);
});
