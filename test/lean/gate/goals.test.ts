import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { openGate } from '../../../src/lean/gate/index.js';
import { leanFile, toolchain, tools, workpiece } from '../../support/lean.js';
import { scratch } from '../../support/scratch.js';

const gate = openGate({ tools, jobs: 1, report: () => {}, seconds: 4 });
afterAll(() => gate.close());

const proofOf = (fill, helpers = []) => ({ helpers, fills: [fill].flat() });
const prove = async (text, fill, options = {}) => gate.proof(await workpiece(gate, text, options), proofOf(fill));
const restsOn = (...names) => ({ kind: 'accepted', restsOn: names.map((constant) => ({ module: 'Goal', constant })) });
const rejected = (reason) => ({ kind: 'rejected', reason: expect.stringMatching(reason) });

async function library(files) {
  const cwd = scratch(files);
  for (const path of Object.keys(files)) {
    const args = [path, '-o', path.replace(/lean$/, 'olean')];
    await execa(join(toolchain.prefix, 'bin/lean'), args, { cwd, env: { LEAN_PATH: cwd } });
  }
  return { searchPath: [cwd], ownRoots: ['Goal', 'Lib'] };
}

describe('a proof', () => {
  test.each([
    ['an open theorem, through a proved one', 'theorem a : 1 = 2 := sorry\ntheorem b : 1 = 2 := a', 'exact b', 'a'],
    ['an open simp lemma', '@[simp] theorem a : (1 = 2) = True := sorry', 'simp only [a]', 'a'],
    ['a declaration with an error', 'theorem a : 1 = 2 := by simp', 'exact a', 'a'],
    ['a declaration that does not terminate', 'theorem a : 1 = 2 := a', 'exact a', 'a'],
  ])('rests on %s', async (_, before, fill, name) => {
    expect(await prove(`${before}\ntheorem goal : 1 = 2 := sorry`, fill)).toMatchObject(restsOn(name));
  });

  test('rests on a complete proof that has an error after it', async () => {
    const text = 'theorem a : True := by trivial; trivial\ntheorem goal : True := sorry';
    expect(await prove(text, 'exact a')).toMatchObject(restsOn('a'));
  });

  test('rests on a definition whose hole it unfolds', async () => {
    const text = 'def slot : Fin 3 := ⟨1, sorry⟩\ntheorem goal : slot.val = 1 := sorry';
    expect(await prove(text, 'rw [slot]')).toMatchObject(restsOn('slot'));
  });

  test('rests on its sibling in a mutual block, until the file has both', async () => {
    const arm = (name, other) =>
      `theorem ${name} : ∀ n : Nat, n ≤ n\n  | 0 => sorry\n  | n + 1 => Nat.succ_le_succ (${other} n)`;
    const text = `mutual\n${arm('a', 'b')}\n${arm('b', 'a')}\nend`;
    expect(await prove(text, 'omega', { name: 'a' })).toMatchObject(restsOn('b'));
    expect(await gate.file(leanFile(text), text.replaceAll('sorry', 'by omega'))).toMatchObject({
      filled: [0, 1].map((index) => ({ index, restsOn: [] })),
    });
  });

  test('rests on a hole that only a module’s private part holds', async () => {
    const setting = await library({
      'Lib.lean': 'module\ntheorem inner : 1 = 2 := sorry\npublic theorem outer : 1 = 2 := inner',
    });
    expect(await prove('module\nimport Lib\ntheorem goal : 1 = 2 := sorry', 'exact outer', setting)).toMatchObject({
      restsOn: [{ module: 'Lib', constant: '_private.Lib.0.inner' }],
    });
  });

  test('is judged with its helpers private, where they will land so', async () => {
    const piece = await workpiece(gate, 'theorem goal : True := sorry');
    const proof = proofOf('exact (fun _ : aux = `aux => trivial) rfl', ['def aux : Lean.Name := decl_name%']);
    expect(await gate.proof(piece, proof)).toMatchObject(restsOn());
    const target = { ...piece.target, privateHelpers: true };
    expect(await gate.proof({ ...piece, target }, proof)).toMatchObject({ cause: 'errors' });
  });

  test('may not leave a section open', async () => {
    const piece = await workpiece(gate, 'theorem goal : True := sorry');
    expect(await gate.proof(piece, proofOf('trivial', ['section']))).toMatchObject(rejected(/must end/));
  });

  test('gives its errors and new warnings at their places in the finished text', async () => {
    const text = 'theorem goal (𝕒 : Nat) : 𝕒 + 0 = 𝕒 := by sorry';
    const start = text.indexOf('sorry');
    expect(await prove(text, 'exact nothing')).toMatchObject({
      cause: 'errors',
      diagnostics: [{ span: { start: start + 6 } }],
    });
    expect(await prove(text, 'simp [Nat.mul_comm]')).toMatchObject({ warnings: [{ span: { start: start + 6 } }] });
  });

  test.each([
    ['sorry', /still uses/],
    [['trivial', 'trivial'], /2 fills for 1/],
  ])('is refused with the fill %j', async (fill, reason) => {
    expect(await prove('theorem goal : True := by sorry', fill)).toMatchObject(rejected(reason));
  });

  test('leaves nothing for the next, and is judged against the text as it now is', async () => {
    const text = (k) =>
      `def a := 0\ndef b := 0\ndef c := 0\ndef k := ${k}\ntheorem first : k = 1 := sorry\ntheorem goal : k = 1 := sorry`;
    const piece = await workpiece(gate, text(1));
    expect(await gate.proof(piece, proofOf('exact aux', ['theorem aux : k = 1 := rfl']))).toMatchObject(restsOn());
    expect(await gate.proof(piece, proofOf('exact aux'))).toMatchObject(rejected(/Unknown identifier/));
    const earlier = await workpiece(gate, text(1), { name: 'first' });
    expect(await gate.proof(piece, proofOf('exact first'))).toMatchObject(restsOn('first'));
    expect(await gate.proof(earlier, proofOf('rfl'))).toMatchObject(restsOn());
    expect(await prove(text(2), 'rfl')).toMatchObject({ cause: 'errors' });
    expect(await prove(text(1).replace('sorry', 'rfl'), 'exact first')).toMatchObject(restsOn());
  });

  test('does not go through the text before it again', async () => {
    const log = join(scratch(), 'log');
    const goals = [1, 2, 3].map((n) => `theorem t${n} : True := sorry`).join('\n');
    const file = leanFile(`#eval do (← IO.FS.Handle.mk ${JSON.stringify(log)} .append).putStr "x"\n${goals}`);
    for (const target of (await gate.survey(file)).declarations) {
      const proof = proofOf('exact aux', ['theorem aux : True := trivial']);
      expect(await gate.proof({ file, target, premises: [], ancestors: [] }, proof)).toMatchObject(restsOn());
    }
    expect(readFileSync(log, 'utf8')).toBe('x');
  });
});

describe('a posed goal', () => {
  test('may get its definitions by import, but not other ones', async () => {
    const definitions = (k) => `inductive T | a | b (t : T)\ndef size : T → Nat | .a => ${k} | .b t => size t + 1\n`;
    const goal = 'theorem goal : size .a = 0 := sorry';
    const setting = await library({ 'Lib.lean': definitions(0) });
    const piece = await workpiece(gate, `import Lib\n${goal}`, setting);
    const against = (k) => gate.proof({ ...piece, posed: leanFile(definitions(k) + goal) }, proofOf('rfl'));
    expect(await against(0)).toMatchObject(restsOn());
    expect(await against(1)).toMatchObject(rejected(/posed/));
  });
});

describe('a refutation', () => {
  const refute = async (text, fill, options = {}) =>
    gate.refutation(await workpiece(gate, text, options), { proof: proofOf(fill), values: '' });

  test.each([
    ['namespace N\nvariable (n : Nat)\nprivate theorem goal {m : Nat} : n = m := sorry\nend N', '@h 0 1'],
    ['variable (n : Nat)\ninclude n\ntheorem goal (m : Nat) : n = m := sorry', 'h 0 1'],
    ['theorem goal {α : Sort u} {β : Type v} (_ : β) (a b : α) : a = b := sorry', 'h () 0 1'],
    ['/-- An example. -/\nexample (n m : Nat) : n = m := by sorry', 'h 0 1'],
  ])('of %j is accepted', async (text, instance) => {
    expect(await refute(text, `intro h\nexact absurd (${instance}) (by decide)`)).toMatchObject(restsOn());
  });

  test('may not rest on the goal, or on another', async () => {
    const text = 'theorem other : False := sorry\ntheorem goal : 1 = 2 := sorry';
    expect(await refute(text, 'exact fun _ => absurd goal (by decide)')).toMatchObject(rejected(/rests on `goal`/));
    expect(await refute(text, 'exact other.elim')).toMatchObject(rejected(/rests on `other`/));
  });

  test('may not assume anything', async () => {
    const text = 'theorem goal : True := sorry';
    const piece = await workpiece(gate, text);
    const proof = proofOf('exact h.elim', ['variable (h : False)', 'include h']);
    expect(await gate.refutation(piece, { proof, values: '' })).toMatchObject({ kind: 'rejected' });
  });
});

describe('a split', () => {
  const text = 'theorem other : True := sorry\ntheorem goal (a b : Nat) (h : a < b) : a ≤ b ∧ a ≠ b := sorry';
  const [LE, NE] = ['(a b : Nat) (h : a < b) : a ≤ b', '(a b : Nat) (h : a < b) : a ≠ b'];
  const split = async (statements, fill = 'exact ⟨s0 a b h, s1 a b h⟩', ancestors = []) => {
    const lemmas = statements.map((statement, index) => ({ name: `s${index}`, statement }));
    return gate.split({ ...(await workpiece(gate, text)), ancestors }, { lemmas, proof: proofOf(fill) });
  };

  test('rests only on what is beyond its lemmas', async () => {
    expect(await split([LE, NE])).toEqual({ ...restsOn(), warnings: [] });
    expect(await split([LE, NE], 'exact (fun _ => ⟨s0 a b h, s1 a b h⟩) other')).toMatchObject(restsOn('other'));
    expect(await split([LE, NE, '(a b : Nat) (h : b < a) : a ≤ b'])).toMatchObject(restsOn());
  });

  test.each([
    [[LE], /2 to 8/],
    [[LE, NE, ': ∀ {y x : Nat}, x < y → x ≤ y ∧ x ≠ y'], /restates the goal/],
    [[LE, NE, LE], /restates `s0`/],
    [[LE, NE, ': (sorry : Nat) = 1'], /proves nothing/],
    [[LE, NE, ': True := trivial\ntheorem extra : False'], /nothing more/],
  ])('into %j is refused', async (statements, reason) => {
    expect(await split(statements)).toMatchObject(rejected(reason));
  });

  test('may not restate an ancestor', async () => {
    const { target } = await workpiece(gate, `theorem parent ${NE} := sorry`, { module: 'Parent' });
    expect(await split([LE, NE], undefined, [target.fingerprint])).toMatchObject(rejected(/split from/));
  });
});

test('a file says what each filled declaration rests on once all are in', async () => {
  const text = ['a', 'b', 'c', 'd'].map((name) => `theorem ${name} : True := sorry`).join('\n');
  const finished = text
    .replace('sorry', 'trivial')
    .replace('c : True := sorry', 'c : True := a')
    .replace(/sorry$/, 'b');
  expect((await gate.file(leanFile(text), finished)).filled).toEqual([
    { index: 0, restsOn: [] },
    { index: 2, restsOn: [] },
    { index: 3, restsOn: [{ module: 'Goal', constant: 'b' }] },
  ]);
});

describe('when Lean does not answer', () => {
  test('a crash is tried again on a new process', async () => {
    const flag = JSON.stringify(join(scratch(), 'flag'));
    const once = `#eval show IO Unit from do unless ← System.FilePath.pathExists ${flag} do IO.FS.writeFile ${flag} ""; IO.Process.exit 9`;
    expect((await gate.survey(leanFile(`${once}\ntheorem t : True := sorry`))).declarations).toHaveLength(1);
    expect(existsSync(JSON.parse(flag))).toBe(true);
  });

  test('a second crash is a fault of the machine', async () => {
    await expect(gate.survey(leanFile('#eval (IO.Process.exit 9 : IO Unit)'))).rejects.toThrow(/could not get through/);
  });

  test('a proof that overflows the stack is not taken for one', async () => {
    // Lean aborts on an overflow, and filling its stack would take a minute.
    const text =
      'import Lean.Elab.Tactic.Basic\nelab "overflow" : tactic => IO.Process.exit 134\ntheorem goal : True := sorry';
    expect(await prove(text, 'overflow')).toMatchObject({ kind: 'unchecked', cause: 'memory' });
  });

  test('untrusted text that runs code shares its compiler with no other file', async () => {
    const survey = (text, module) => gate.survey(leanFile(text, { module, untrusted: true }));
    const draw = '#eval show IO Unit from do throw (.userError s!"{← IO.rand 0 (2 ^ 30)}")';
    const seeded = await survey(`#eval IO.setRandSeed 7\n${draw}\n#eval IO.setRandSeed 7`, 'First');
    expect(seeded.diagnostics[0].message).toMatch(/^\d+$/);
    expect((await survey(draw, 'Second')).diagnostics[0].message).not.toBe(seeded.diagnostics[0].message);
  });

  test('an abort ends the work, and the next request is served', async () => {
    const piece = await workpiece(gate, 'set_option maxHeartbeats 0\ntheorem goal : True := sorry');
    await expect(gate.proof(piece, proofOf('repeat skip'), AbortSignal.timeout(200))).rejects.toThrow();
    expect(await gate.proof(piece, proofOf('trivial'))).toMatchObject(restsOn());
  });
});

test.each([
  ['a sum', `(a : Nat) : 0 ≤ ${'a + '.repeat(1000)}a`, 'exact Nat.zero_le _'],
  ['a call', `(f : Nat → Nat) (a : Nat) : 0 ≤ ${'f ('.repeat(1000)}a${')'.repeat(1000)}`, 'exact Nat.zero_le _'],
  ['an implication', `(p : Prop) : ${'p → '.repeat(1000)}p`, 'intros\nassumption'],
  ['a bracket', `: ${'('.repeat(1000)}True${')'.repeat(1000)}`, `exact ${'('.repeat(1000)}trivial${')'.repeat(1000)}`],
])('proves a statement with %s nested 1,000 deep', async (_, statement, fill) => {
  const text = `set_option maxRecDepth 100000\ntheorem goal ${statement} := sorry`;
  expect(await prove(text, fill)).toMatchObject(restsOn());
});
