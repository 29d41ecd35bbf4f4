import { join } from 'node:path';
import { execa } from 'execa';
import { helperOffset, proofEdits, renderThrough } from '../../../src/core/leanText/render.js';
import { applyEdits } from '../../../src/core/leanText/text.js';
import { toolchain } from '../../support/lean.js';
import { scratch } from '../../support/scratch.js';

/** In a shape, `□` is a tactic hole and `◇` a term hole. The command is the whole text, up to a closing comment. */
function parse(shape, above = '') {
  const text = above + shape.replace(/[□◇]/g, 'sorry');
  const holes = [...shape.matchAll(/[□◇]/g)].map((match, index) => {
    const start = above.length + match.index + 4 * index;
    return { start, end: start + 5, kind: match[0] === '□' ? 'tactic' : 'term', goals: [] };
  });
  const span = { start: above.length + shape.search(/\S/), end: text.replace(/ -- .*$/, '').length };
  return { text, target: { span, holes } };
}

function render(shape, fills, helpers = [], above = '') {
  const { text, target } = parse(shape, above);
  return applyEdits(
    text,
    proofEdits(text, target, { helpers, fills: target.holes.map((_, i) => fills[i % fills.length]) }),
  );
}

const PRELUDE = `set_option linter.unusedVariables false
inductive P : Prop | mk (left right : 1 = 1)
theorem p : P := ⟨rfl, rfl⟩
theorem either : True ∨ True := .inl trivial
structure Two where
  one : P
  two : P
`;

/** Every hole's goal is `P`. */
const SHAPES = [
  'example : P := by □',
  'example : P := by\n  □',
  'example : P := ◇',
  'example : P :=\n  ◇',
  'example : P :=\n  by □',
  'example : P := by □ -- a comment',
  'example : P := ◇ -- a comment',
  'example (a : Nat)\n    (b : Nat) : P := by □',
  'example {𝔸 : Type} : ((𝔸 → 𝔸) → P) ∧ P := ⟨fun (_ : 𝔸 → 𝔸) => by □, ◇⟩',
  '  example : P := by □',
  'example : let k := 4; P := by intro k; □',
  'example : P ∧ P := ⟨◇, ◇⟩',
  'example : P ∧ P := ⟨by □, by □⟩',
  'example : P ∧ P :=\n  ⟨◇,\n   ◇⟩',
  'example : P ∧ P :=\n  ⟨ ◇\n  , ◇\n  ⟩',
  'example : P ∧ P := ⟨◇, by skip\n                              exact p⟩',
  'example : P ∧ P := And.intro ◇ ◇',
  'example : P ∧ P := And.intro (◇) (by □)',
  'example : P ∧ P := And.intro\n  ◇\n  ◇',
  'example : P := (◇ : P)',
  'example : P := (by □ : P)',
  'example : P := id <| ◇',
  'example : P := show P from ◇',
  'example : P := by exact ◇',
  'example : Nat → P := fun _ => ◇',
  'example : P ∧ P := by constructor <;> □',
  'example : P ∧ P := by\n  constructor <;>\n    □',
  'example : P ∧ P := by\n  constructor\n  all_goals □',
  'example : P ∧ P := by\n  constructor\n  □\n  □',
  'example : P ∧ P := by\n  constructor\n  □ -- first\n  exact p',
  'example : P ∧ P := by\n  constructor\n  · □\n  · □',
  'example : P ∧ P := by\n  constructor\n  . □ /- left -/\n  . □',
  'example : P ∧ P := by constructor; □; □',
  'example : P ∧ P := by constructor; (□); { □ }',
  'example : P ∧ P := by constructor\n                      □\n                      □',
  'example : P ∧ P := by\n  refine ⟨?a, ?b⟩\n  case a => □\n  next => □',
  'example : P ∧ P := by\n  refine ⟨◇, ?_⟩\n  □',
  'example : P := by first | □ | fail',
  'example : P := by\n  try □',
  'example : P := by\n  have h : P := by □\n  exact h',
  'example : P := by\n  have h : P := ◇\n  exact h',
  'example : P := by\n  skip; have h : P := by □\n  exact h',
  'example : P := by have h : P := by □\n                  exact h',
  'example : P := by have h : P := ◇; exact h',
  'example : P := by\n  · have h : P := by □\n    exact h',
  'example : P :=\n  have h : P := ◇\n  h',
  'example : P := have h : P := by □\n  h',
  'example (n : Nat) : P := by\n  cases n with\n  | zero => □\n  | succ n => □',
  'example (n : Nat) : P := by\n  cases n with\n  | zero =>\n  □\n  | succ n =>\n  □',
  'example (n : Nat) : P := by cases n with | zero => □ | succ n => □',
  'example (n : Nat) : P := by\n  match n with\n  | 0 => □\n  | _ + 1 => exact ◇',
  'example : Nat → P\n  | 0 => ◇\n  | _ + 1 => by □',
  'example (n : Nat) : P := match n with | 0 => ◇ | _ + 1 => ◇',
  'example (n : Nat) : P := if n = 0 then ◇ else by □',
  'example (n : Nat) : P := by\n  if n = 0 then □ else □',
  'example : Two := { one := ◇, two := ◇ }',
  'example : Two :=\n  { one := by □\n    two := ◇ }',
  'example : Two where\n  one := by □\n  two := ◇',
  'theorem t : P := aux\nwhere aux : P := by □',
  'theorem t : P := aux\nwhere\n  aux : P := ◇',
  'def R (_ _ : Nat) := P\ninstance : Trans R R R := ⟨fun a _ => a⟩\nexample : R 1 3 :=\n  calc R 1 2 := by □\n    R _ 3 := by □',
  'def f (n : Nat) : {_x : Nat // P} := if n = 0 then ⟨0, by □⟩ else f (n - 1)\ntermination_by n',
];

const SCRIPTS = [
  'exact p',
  'exact id p',
  'exact ⟨rfl, rfl⟩',
  'constructor <;> rfl',
  'constructor; rfl; rfl',
  'constructor; all_goals rfl',
  'first | fail | exact p',
  'exact p -- by a lemma',
  'have h := p\nexact h',
  'constructor\n· rfl\n· rfl',
  'constructor\nall_goals rfl -- both',
  'cases either with\n| inl _ => exact p\n| inr _ =>\n\texact p',
  `exact ${'id <| '.repeat(14)}p`,
];

test('every kind of script is read as meant in every shape of hole', async () => {
  const cases = SHAPES.flatMap((shape) => SCRIPTS.map((script) => render(shape, [script])));
  const blocks = cases.map((text, index) => `namespace N${index}\n${text}\nend N${index}\n`);
  const source = PRELUDE + blocks.join('');
  const root = scratch({ 'Shapes.lean': source });
  const { stdout } = await execa(join(toolchain.prefix, 'bin/lean'), ['--json', '-DmaxErrors=1000', 'Shapes.lean'], {
    cwd: root,
    reject: false,
  });
  const lines = source.split('\n');
  const complaints = stdout
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line))
    .filter(({ severity, kind }) => severity === 'error' || kind === 'hasSorry')
    .map(({ pos, data }) => {
      const index = /\d+/.exec(lines.slice(0, pos.line).findLast((line) => line.startsWith('namespace N')) ?? '0')[0];
      return `${cases[index]}\n>> ${data.split('\n')[0]}`;
    });
  expect(complaints).toEqual([]);
});

test.each([
  ['theorem t : P := by □', 'omega', 'theorem t : P := by omega'],
  ['theorem t : P := ◇', 'exact f x', 'theorem t : P := f x'],
  ['theorem t : P := ◇', 'exact rfl', 'theorem t : P := by exact rfl'],
  ['theorem t : P := ◇', 'intro x\nsimp', 'theorem t : P := by\n  intro x\n  simp'],
  [
    'theorem t (a : A)\n    (b : B) : P := by □',
    'intro x\nsimp',
    'theorem t (a : A)\n    (b : B) : P := by\n  intro x\n  simp',
  ],
  ['theorem t : P := by\n  · □ -- why', 'intro x\nsimp', 'theorem t : P := by\n  · intro x\n    simp -- why'],
  [
    'theorem t : P := by\n  have h : Q := by □\n  h',
    'a\nb',
    'theorem t : P := by\n  have h : Q := by\n    a\n    b\n  h',
  ],
  [
    'theorem t : P := by\n  cases n with\n  | zero => □\n  | succ => x',
    'a\nb',
    'theorem t : P := by\n  cases n with\n  | zero =>\n    a\n    b\n  | succ => x',
  ],
  ['theorem t : P := by\n  constructor\n  □\n  x', 'a\nb', 'theorem t : P := by\n  constructor\n  · a\n    b\n  x'],
  ['theorem t : P := by constructor <;> □', 'exact f x', 'theorem t : P := by constructor <;> exact f x'],
  ['theorem t : P := ⟨◇, ◇⟩', 'cases b <;> simp', 'theorem t : P := ⟨by cases b <;> simp, by cases b <;> simp⟩'],
  ['theorem t : P := f ◇', 'exact g x', 'theorem t : P := f (g x)'],
  ['def f := g\ndecreasing_by □', 'simp_wf\nomega', 'def f := g\ndecreasing_by\n  simp_wf\n  omega'],
  ['theorem t : P := by □', `simp [${'a'.repeat(80)}]`, `theorem t : P := by\n  simp [${'a'.repeat(80)}]`],
])('%j with %j looks as an author would write it', (shape, script, expected) => {
  expect(render(shape, [script])).toBe(expected);
});

test('a definition in a module gets a `by` block, which can see private lemmas', () => {
  expect(render('def d : S := ⟨1, ◇⟩', ['exact aux'], [], 'module\n')).toBe('module\ndef d : S := ⟨1, by exact aux⟩');
});

describe('helpers', () => {
  const helper = 'theorem aux : Q := by\n  simp';

  test('go above the comments, doc comment and attributes, at the margin of the declaration', () => {
    expect(
      render('  /-- Doc. -/\n  @[simp] theorem t : P := by □', ['exact aux'], [helper], 'section\n-- Why.\n'),
    ).toBe(
      'section\n  theorem aux : Q := by\n    simp\n\n-- Why.\n  /-- Doc. -/\n  @[simp] theorem t : P := by exact aux',
    );
  });

  test('get the `open … in` of the declaration, and none of its options', () => {
    const head = 'set_option maxRecDepth 9 in\nopen List Nat in\n';
    expect(render(`${head}theorem t : ∀ x, f in y := by □`, ['simp'], [helper])).toBe(
      `open List Nat in\n${helper}\n\n${head}theorem t : ∀ x, f in y := by simp`,
    );
  });

  test('keep the column of a declaration that starts in mid-line', () => {
    expect(render('theorem t : P := by □', ['a\nb'], [helper], 'end A ')).toBe(
      'end A theorem aux : Q := by\n        simp\n\n      theorem t : P := by\n        a\n        b',
    );
  });

  test('never go into a block comment', () => {
    const { text, target } = parse('theorem t : P := by □', '/-\n-- inside -/\n');
    expect(helperOffset(text, target)).toBe(target.span.start);
  });
});

test('the text ends with the declaration, and a proof with too few fills is refused', () => {
  const { text, target } = parse('theorem t : P := by □');
  expect(renderThrough(`${text}\n#exit`, target, { helpers: [], fills: ['rfl'] })).toBe('theorem t : P := by rfl\n');
  expect(() => proofEdits(text, target, { helpers: [], fills: [] })).toThrow(RangeError);
});
