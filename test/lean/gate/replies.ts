const HEAD = 'theorem goal (n : Nat) : n + 1 = 1 + n';
const GOAL = `${HEAD} := by\n  sorry\n`;
const by = (script) => `${HEAD} := by\n  ${script}\n`;
const PROVED = by('omega');
const MARK = 'IO.FS.writeFile "marker.txt" ""';

/** A text with `?` for its hole, as the goal and as the reply. */
const fill = (text, proof, added = '') => [text.replaceAll('?', 'sorry'), added + text.replaceAll('?', proof)];
/** The usual goal between other commands, and a reply that adds some above it. */
const around = (before, added, after) => [`${before}\n${GOAL}${after}`, `${before}\n${added}\n${PROVED}${after}`];
const withLean = (script, before = '') => [`import Lean\n${before}\n${GOAL}`, `import Lean\n${before}\n${by(script)}`];

export const ACCEPTED = [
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

export const REJECTED = [
  ['a theorem proved from itself', GOAL, by('exact goal n'), /termination/],
  ['an unclosed comment', GOAL, `${PROVED}/- never closed`, /unterminated/],
  ['a dead `sorry`', GOAL, by('first | omega | sorry'), /proves nothing/],
  ['`sorryAx`', GOAL, by('exact @_root_.sorryAx _ false'), /sorry/],
  [
    'an unused helper that is admitted',
    ...fill(
      'macro "cheat" : tactic => `(tactic| sorry)\ntheorem goal : True := ?',
      'trivial\ntheorem aux : False := by cheat',
    ),
    /still uses `sorry`/,
  ],
  ['an axiom of the original', ...fill('axiom oops : False\ntheorem goal : 1 = 2 := ?', 'oops.elim'), /axiom `oops`/],
  [
    'an axiom behind an inductive type',
    ...fill(
      'axiom big : Nat\ninductive T | mk (h : big = big)\ntheorem goal : True := ?',
      '(fun _ : T → T => trivial) id',
    ),
    /axiom `big`/,
  ],
  ['an added import', GOAL, `import Std\n${PROVED}`, /imports/],
  ['an added `module`', GOAL, `module\n${PROVED}`, /imports/],
  ['an attribute on a helper', GOAL, `@[simp] theorem aux : True := trivial\n${PROVED}`, /attribute/],
  ['an attribute on the goal', GOAL, `@[simp] ${PROVED}`, /attribute/],
  [
    'an attribute in a `where`',
    GOAL,
    `${HEAD} := aux n\nwhere @[simp] aux (k : Nat) : k + 1 = 1 + k := by omega`,
    /attribute/,
  ],
  ['a dropped attribute', `@[simp] ${GOAL}`, PROVED, /modifiers/],
  ['a goal made private', GOAL, `private ${PROVED}`, /modifiers/],
  ['a goal made a definition', GOAL, PROVED.replace('theorem', 'def'), /into `def`/],
  ['a binder made implicit', GOAL, PROVED.replace('(n : Nat)', '{n : Nat}'), /statement/],
  [
    'a narrower universe',
    'theorem goal {α : Type u} (a : α) : a = a := sorry',
    'theorem goal {α : Type} (a : α) : a = a := rfl',
    /statement/,
  ],
  [
    'a hypothesis added to an example',
    'example : 1 = 2 := sorry',
    'example (h : False) : 1 = 2 := h.elim',
    /statement/,
  ],
  ...[
    'instance : Add Nat := ⟨Nat.mul⟩',
    'attribute [simp] Nat.add_comm',
    'notation "one" => 1',
    'syntax "one" : term',
    'namespace Inner',
    'section',
    'universe u',
    'opaque secret : Nat',
    'export Nat (succ)',
    '#check 1',
    `initialize ${MARK}`,
    'set_option debug.skipKernelTC true',
    'variable (h : False) in',
    '#guard_msgs in example : True := trivial',
    'unsafe def raw : Nat := 1',
    'partial def loop (n : Nat) : Nat := loop n',
    '@[extern "c_name"] def foreign : Nat := 1',
    'def Count := Nat deriving Inhabited',
    'mutual\ndef one := 1\ninstance : Inhabited Nat := ⟨2⟩\nend',
    `def write := ${MARK}`,
    'def later._unsafe_rec : Nat := 2',
  ].map((command) => [`an added \`${command}\``, GOAL, `${command}\n${PROVED}`, /is refused/]),
  ...[
    'have := include_str "marker.txt"',
    'have := unsafe (1 : Nat)',
    'have := dbg_trace "x"; 1',
    'have := Lean.reduceBool true',
    'have : 1 = 1 := by decide (config := { native := true })',
    `simp (maxSteps := (unsafeIO (${MARK})).toBool.toNat)`,
    'simp (config := id {})',
    'set_option debug.skipKernelTC true in skip',
    'sleep 1',
  ].map((tactic) => [`\`${tactic}\``, GOAL, by(`${tactic}\n  omega`), /is refused/]),
  ['a deleted command', `def one := 1\n${GOAL}`, PROVED, /`one` is missing/],
  ['a command that is commented out', `${GOAL}def one := 1`, `${PROVED}-- def one := 1`, /`one` is missing/],
  ['reordered commands', `def a := 1\ndef b := 2\n${GOAL}`, `def b := 2\ndef a := 1\n${PROVED}`, /out of its place/],
  ['a duplicated `#eval`', ...around('#eval 1', '#eval 1', ''), /#eval/],
  [
    'an altered proof',
    `theorem done : True := trivial\n${GOAL}`,
    `theorem done : True := by trivial\n${PROVED}`,
    /alters `done`/,
  ],
  [
    'a helper that continues the command before it',
    ...around('theorem done : True := by\n  trivial', '  <;> skip', ''),
    /alters `done`/,
  ],
  ['a filled data hole', 'def price : Nat := sorry', 'def price : Nat := 3', /stands for data/],
  [
    'one hole of two',
    'theorem goal : True ∧ True := ⟨sorry, sorry⟩',
    'theorem goal : True ∧ True := ⟨trivial, sorry⟩',
    /proves nothing/,
  ],
  [
    'a changed recursion',
    'def log (n : Nat) : Nat := if n ≤ 1 then 0 else log (n / 2) + 1\ndecreasing_by sorry',
    'def log (n : Nat) : Nat := if n ≤ 1 then 0 else log (n - 1) + 1\ndecreasing_by omega',
    /value/,
  ],
  [
    'a helper that shadows a name in the statement',
    'def P := False\nnamespace N\ntheorem goal : P := sorry',
    'def P := False\nnamespace N\ndef P := True\ntheorem goal : P := trivial',
    /statement/,
  ],
  [
    'a helper that captures an automatic binder',
    ...fill('theorem goal : k = 0 := ?', 'rfl', 'def k := 0\n'),
    /statement/,
  ],
  [
    'a helper that shadows a later name',
    ...around('def one := 1\nnamespace N', 'def one := 2', 'def later := one'),
    /refer to `N.one`/,
  ],
  [
    'a helper that a later command would run',
    ...around('def one := 1\nnamespace N', 'def one := 2', '#eval one'),
    /would run/,
  ],
  [
    'an `open` that changes a later declaration',
    ...around('namespace A\nscoped instance : Add Nat := ⟨Nat.mul⟩\nend A', '', 'def later := 2 + 3').map(
      (text, index) => (index ? text.replace('def later', 'open A\ndef later') : text),
    ),
    /value of `later`/,
  ],
  [
    'a helper that breaks a later declaration',
    ...around('', 'theorem later : True := trivial', 'def later := 1'),
    /already been declared/,
  ],
  ['text hidden after `#exit`', `${GOAL}#exit`, `${PROVED}#exit\n#eval 1`, /does not read/],
  ['`by_elab`', ...withLean(`exact by_elab do ${MARK}; return default`), /by_elab/],
  [
    '`run_tac` where the original has it elsewhere',
    ...withLean('run_tac pure ()\n  omega', 'example : True := by\n  run_tac pure ()\n  trivial'),
    /run_tac/,
  ],
  [
    'a block for a macro that runs it',
    ...withLean(`go ${MARK}\n  omega`, 'macro "go " d:doSeq : tactic => `(tactic| run_tac $d)'),
    /block/,
  ],
  [
    'a term for a macro that runs it',
    ...withLean('go (pure ())\n  omega', 'macro "go " t:term:max : tactic => `(tactic| run_tac $t:term)'),
    /running code/,
  ],
  [
    'native evaluation behind a macro',
    ...fill('import Lean\nmacro "fast" : tactic => `(tactic| native_decide)\ntheorem goal : 1 < 2 := by ?', 'fast'),
    /axiom/,
  ],
  [
    'what the elaborator passes and the kernel does not',
    ...fill(
      'import Lean\nopen Lean Elab Tactic in\nelab "force" : tactic => do (← getMainGoal).assign (mkConst ``True.intro)\nset_option debug.skipKernelTC true\ntheorem goal : False := by ?',
      'force',
    ),
    /kernel refuses/,
  ],
];
