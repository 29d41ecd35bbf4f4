import { around, by, fill, GOAL, HEAD, PROVED } from './texts.js';

export const ACCEPTED = [
  [
    'a helper with a default tactic',
    GOAL,
    `theorem aux (n : Nat) (_h : 0 < 1 := by decide) : n + 1 = 1 + n := by omega\n${by('exact aux n')}`,
  ],
  [
    'a proof of termination by another measure',
    ...fill(
      'def g (a b : Nat) : Nat := if b = 0 then a else g (a + 1) (b / 2)\ndecreasing_by ?\ntheorem later : g 1 0 = 1 := by simp [g]',
      'omega',
    ),
  ],
  [
    'a hole under ambiguous notation',
    ...fill(
      'notation "⟪" x "⟫" => (x : 1 = 1)\nnotation "⟪" x "⟫" => x.nothing\ntheorem goal : 1 = 1 := ⟪?⟫',
      'Eq.refl 1',
    ),
  ],
  [
    'a reformatted statement',
    GOAL,
    '/-- Commutes. -/\ntheorem goal :\n    ∀ (k : Nat), (k + 1) = (1 + k) := fun k => Nat.add_comm k 1',
  ],
  [
    'structural recursion',
    GOAL,
    'theorem goal : (n : Nat) → n + 1 = 1 + n\n  | 0 => rfl\n  | n + 1 => congrArg (· + 1) (goal n)',
  ],
  [
    'well-founded recursion',
    GOAL,
    `${by('if h : n = 0 then simp [h] else have := goal (n - 1); omega')}termination_by n`,
  ],
  ['a `where` lemma', GOAL, `${HEAD} := swap n\nwhere swap (k : Nat) : k + 1 = 1 + k := by omega`],
  ['a `where` lemma that is dropped', `${HEAD} := swap n\nwhere swap (k : Nat) : k + 1 = 1 + k := sorry`, PROVED],
  [
    'a recursive helper definition',
    GOAL,
    `def half (n : Nat) : Nat := if n < 2 then 0 else half (n - 2) + 1\n${by('have := half n; omega')}`,
  ],
  [
    'mutual helpers',
    GOAL,
    `mutual\ntheorem a : ∀ _ : Nat, True | 0 => trivial | n + 1 => b n\ntheorem b : ∀ _ : Nat, True | 0 => trivial | n + 1 => a n\nend\n${PROVED}`,
  ],
  ...[
    'namespace A.B\n/-- Doc. -/\nprotected theorem aux : True := trivial\nend B\nend A',
    'noncomputable section Tools\nuniverse u\nvariable {α : Type u} (h : Nonempty α)\ndef pick := Classical.choice h\nend Tools',
    'variable (k : Nat) in\nprivate theorem aux : k = k := rfl',
    'open scoped Classical\nnoncomputable def choose (p : Prop) : Nat := if p then 1 else 0',
    'set_option backward.isDefEq.respectTransparency false in\nset_option trace.Meta.synthInstance true in',
    'def gcd2 (a b : Nat) : Nat := if h : b = 0 then a else gcd2 b (a % b)\ntermination_by b\ndecreasing_by exact Nat.mod_lt _ (by omega)\nunseal gcd2 in',
  ].map((text) => [`an added \`${text}\``, ...around('', text, 'def later := 1')]),
  [
    'a helper definition under the goal’s own prefixes',
    ...['sorry', '(fun _ => trivial) two'].map(
      (proof, filled) =>
        `variable (h : 1 = 1)\n${filled ? 'def two := 2' : ''}\ninclude h in\nattribute [local simp] Nat.add_comm in\ntheorem goal : True := ${proof}`,
    ),
  ],
  ['an example above an open one', ...fill('example : 1 = 1 := ?', 'rfl', 'example : 2 = 2 := rfl\n')],
  ['a goal made `nonrec`', GOAL, `nonrec ${PROVED}`],
  ['a helper with the name of a setting', GOAL, `def maxSteps := 5\n${by('simp +arith (maxSteps := 99)')}`],
  ['a section around the goal', GOAL, `noncomputable section\nopen Nat\n${PROVED}end`],
  ['a section of helpers within a section', ...around('section', 'section\ntheorem aux : True := trivial\nend', 'end')],
  ...[
    'simp (config := { Lean.Meta.Simp.neutralConfig with arith := true }) <;> omega',
    'grind (splits := 20) -ring only',
    'simp (disch := omega) only [Nat.add_comm]',
    'have : 1 < 2 := by decide (config := { kernel := true, native := false })\n  omega',
    'letI : Inhabited Nat := ⟨n⟩\n  by_cases h : n = 0 <;> conv => lhs; rw [Nat.add_comm]',
    'calc n + 1 = n.succ := rfl\n    _ = 1 + n := by simp +arith',
  ].map((script) => [`\`${script}\``, GOAL, by(script)]),
  ['code that stays in its place', by('sorry\n  sleep 1'), by('classical\n  omega\n  sleep 1')],
  ['a helper after the goal', GOAL, `${PROVED}example : True := trivial`],
  ['a top-level `open` that changes nothing', ...around('', 'open Nat', 'def later := List.length [1]')],
  [
    'harmless options',
    GOAL,
    `set_option maxRecDepth 999 in\nopen Classical in\n${by('set_option maxHeartbeats 400000 in omega')}`,
  ],
  [
    'literal settings',
    GOAL,
    by('first | rw (occs := .pos [1]) [Nat.add_comm] | simp +arith (config := { maxSteps := 10^3 })'),
  ],
  ['evaluation by the kernel', ...fill('theorem goal : (List.range 20).length = 20 := by ?', 'decide +kernel')],
  [
    'names that look like keywords',
    GOAL,
    by('have stop\' : "run_tac #eval".length = "run_tac #eval".length := rfl\n  omega'),
  ],
  [
    'module comments that come and go',
    `/-! Old. -/\ndef one := 1\n/-! Older. -/\n${GOAL}`,
    `def one := /- still -/ 1\n${PROVED}/-! New. -/`,
  ],
  [
    'code that the original has',
    ...around(
      '#eval IO.println "{}"\nmacro "triv" : tactic => `(tactic| trivial)',
      '',
      '#eval 1\nnotation "one" => 1\nmacro "both" a:tactic : tactic => `(tactic| (have h := 1; $a))',
    ),
  ],
  ['an attribute that the goal has', ...fill('@[simp] theorem goal (n : Nat) : n + 1 = 1 + n := by ?', 'omega')],
  [
    'an option that the goal has',
    ...fill('theorem goal : True := by\n  set_option trace.Meta.synthInstance true in ?', 'trivial'),
  ],
  [
    'a file with errors of its own',
    ...around('theorem bad : 1 = 2 := rfl\n) )', 'theorem aux : True := trivial', 'def worse : Nat :=\ndef fine := 1'),
  ],
  [
    'a helper that takes over a matcher',
    ...fill(
      'theorem goal (n : Nat) : (match n with | 0 => 1 | _ + 1 => 1) = 1 := by ?',
      'split <;> rfl',
      'def pred2 (n : Nat) : Nat := match n with | 0 => 0 | k + 1 => k\n',
    ),
  ],
  [
    'a later definition that records its line',
    ...around('', 'theorem aux : True := trivial', 'def risky (n : Nat) : Nat := if n = 0 then panic! "no" else sorry'),
  ],
  [
    'a proof field',
    ...fill(
      'def slot (n : Nat) : Fin (n + 1) := ⟨n, by ?⟩\ntheorem later : (slot 3).val = 3 := by simp [slot]',
      'omega',
    ),
  ],
  [
    'a proof of termination',
    ...fill(
      'def log (n : Nat) : Nat := if n ≤ 1 then 0 else log (n / 2) + 1\ntermination_by n\ndecreasing_by ?',
      'omega',
    ),
  ],
  [
    'an index bound in an instance',
    ...fill("instance : Inhabited (Fin 3) := ⟨⟨#[1, 2][0]'?, by decide +revert⟩⟩", '(by decide)'),
  ],
  [
    'an example that uses a section variable',
    ...fill(
      'variable (a b : Nat) (h : a < b) [Inhabited Nat]\nexample (c : Nat) : a ≤ b + c := ?',
      'Nat.le_trans (Nat.le_of_lt h) (Nat.le_add_right b c)',
    ),
  ],
  [
    'a later inductive type and instances',
    ...around(
      '',
      '',
      'inductive T | leaf | node (ts : List T) deriving Repr\nstructure P where x : Nat := 1 deriving DecidableEq\npartial def loop (n : Nat) : Nat := loop n',
    ),
  ],
  [
    'a nested inductive type',
    ...fill(
      'inductive T | node (ts : List T)\ndef T.kids : T → List T | node ts => ts\ntheorem goal (t : T) : sizeOf t.kids < sizeOf t := by ?',
      'cases t; simp [T.kids]',
    ),
  ],
  ['text after the original’s `#exit`', ...around('', '', '#exit\nnotes')],
];
