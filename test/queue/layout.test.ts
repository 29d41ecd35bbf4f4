import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { UnworkableGoal } from '../../src/layout/layout.js';
import { addGoals } from '../../src/queue/add.js';
import { initQueue, isQueue } from '../../src/queue/init.js';
import { reopen } from '../../src/records/index.js';
import { validateFolder } from '../../src/records/validate.js';
import { toolchain } from '../support/lean.js';
import { scratch } from '../support/scratch.js';
import { by, gate, goalFiles, queue } from './support.js';

const NESTED = `set_option autoImplicit false
namespace Shapes.Flat

/-- Twice. This is no
theorem, and is not private -/
private def double (n : Nat) : Nat := n + n

structure Box where
  side : Nat
local instance : Inhabited Box := ⟨⟨0⟩⟩

section
variable (n : Nat)
local notation "⟪" x "⟫" => double x
open Nat

theorem facts : (⟪n⟫ = 2 * n ∧ ⟪0⟫ = (default : Box).side) ∧ n < succ n := by
  sorry
end
end Shapes.Flat
`;

test('a goal with definitions is proved through two levels of splits and a second split, and the queue builds', async () => {
  const q = await queue(goalFiles('facts', NESTED.replaceAll('\n', '\r\n')));
  await q.split('facts', [': n < 1', ': n < succ n'], (a, b) =>
    by(`exact ⟨⟨by have := ${a} n; unfold double; omega, rfl⟩, ${b} n⟩`),
  );
  await q.prove('facts-s2', by('exact aux n', 'theorem aux (m : Nat) : m < m + 1 := by omega'));

  const wrong = await q.layout.open('facts-s1');
  const refutation = { proof: by('exact fun h => absurd (h 1) (by decide)'), values: 'n = 1' };
  expect(await gate.refutation(wrong.piece, refutation)).toMatchObject({ kind: 'accepted' });
  await q.land('facts-s1', { kind: 'refuted', refutation }, wrong);
  expect(await q.record('facts-s1')).toMatchObject({ status: 'flagged' });
  const note = q.layout.readFact('refutations/facts-s1.json', await q.read('refutations/facts-s1.json'));
  expect(note).toEqual({ kind: 'note', goal: 'facts-s1', counterexample: 'n = 1' });
  expect(await q.layout.assemble('facts')).toBeUndefined();

  await q.store.write('Reopen', (draft) => reopen(draft, 'facts'));
  const parent = (await q.layout.open('facts')).piece;
  expect(parent.premises).toEqual([{ name: 'Shapes.Flat.facts_s2', statement: ': n < succ n' }]);
  expect([parent.file.untrusted, parent.file.path, parent.posed.text.includes('def double')]).toEqual([
    true,
    'library/Unsorry/Facts.lean',
    true,
  ]);
  expect((await q.layout.splitRequest('facts')).earlier).toHaveLength(1);
  const left = ': ⟪n⟫ = 2 * n ∧ ⟪0⟫ = (default : Box).side';
  await q.split('facts', [left, ': n ≤ n'], (a) => by(`exact ⟨${a} n, facts_s2 n⟩`));
  await q.split('facts-s3', [': ⟪n⟫ = 2 * n', ': ⟪0⟫ = (default : Box).side'], (a, b) => by(`exact ⟨${a} n, ${b}⟩`));
  expect(await q.read('goals/facts-s3-s1.lean')).not.toMatch(/def |structure /);
  const { ancestors } = (await q.layout.open('facts-s3-s1')).piece;
  expect(ancestors).toEqual([(await q.layout.open('facts-s3')).piece.target.fingerprint, parent.target.fingerprint]);

  await q.prove('facts-s3-s1', by('exact aux n', 'theorem aux (m : Nat) : m + m = 2 * m := by omega'));
  await q.prove('facts-s3-s2', by('exact aux', 'theorem aux : 0 + 0 = 0 := rfl'));
  await q.prove('facts-s4', by('omega'));
  for (const goal of ['facts-s3', 'facts']) await q.prove(goal, await q.layout.assemble(goal));

  expect(existsSync(join(q.root, 'library/Unsorry/Facts.lean'))).toBe(false);
  await q.apply();
  expect([validateFolder(q.root), await q.pending()]).toEqual([[], []]);
  expect(await q.record('facts')).toMatchObject({ status: 'proved', affinity: 1 });
  expect((await q.lake('build')).stdout).not.toMatch(/warning: library.*sorry/);
  expect((await q.lake('env', 'lean', 'refutations/facts-s1.lean')).stdout).not.toContain('error');
});

test('a dependency is imported unless it collides, and goals with one module name each get a module', async () => {
  const q = await queue(
    goalFiles('sum-1-2', 'theorem sum_1_2 : 1 + 2 = 3 := sorry\n'),
    goalFiles('sum-12', 'def f := 12\ntheorem sum_12 : f = 12 := sorry\n'),
    goalFiles('3-uses', 'def f := 3\ntheorem uses : 1 + 2 = f := sorry\n', ['sum-12', 'sum-1-2']),
  );
  await q.prove('sum-12', by('rfl'));
  const landed = await q.prove('sum-1-2', by('rfl'));
  expect((await q.layout.open('3-uses')).piece.premises).toEqual([{ name: 'sum_1_2', statement: ': 1 + 2 = 3' }]);
  await q.prove('3-uses', by('exact sum_1_2'));

  expect(await q.layout.statusOf(await q.store.head(), landed)).toBe('settled');
  await q.apply();
  expect(validateFolder(q.root)).toEqual([]);
  await q.lake('build', '--wfail', 'UnsorryLibrary');
});

test('a queue with no lakefile can still import its library', async () => {
  const q = await queue(
    goalFiles('a', 'theorem a : True := sorry\n'),
    goalFiles('b', 'theorem b : True := sorry\n', ['a']),
  );
  rmSync(join(q.root, 'lakefile.toml'));
  await q.prove('a', by('trivial'));
  await q.prove('b', by('exact a'));
});

test('a goal that is not one open theorem is unworkable, and an unknown one is gone', async () => {
  const texts = {
    stray: ['def answer : Nat := sorry\ntheorem t : answer = 1 := sorry', /answer has a sorry/],
    broken: ['theorem t : nonsense := sorry\n#check (1 : True)', /goals\/broken.lean: \d+:\d+/],
    closed: ['theorem t : True := trivial', /no theorem/],
    lost: ['import Unsorry.Missing\ntheorem t : True := sorry', /Missing/],
    latin: [Buffer.from('-- caf\xe9', 'latin1'), /not UTF-8/],
  };
  const q = await queue(...Object.entries(texts).map(([id, [text]]) => goalFiles(id, text)));
  for (const [id, [, problem]] of Object.entries(texts)) {
    const error = await q.layout.open(id).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(UnworkableGoal);
    expect(error.message).toMatch(problem);
  }
  expect([await q.layout.open('absent'), await q.layout.open('../goals/stray')]).toEqual([undefined, undefined]);
});

const PROBLEMS = `\uFEFFnamespace Demo
def unused := 0

/-- Twice. -/
def double (n : Nat) := n + n
def answer : Nat := sorry

theorem double_eq (n : Nat) : let m := n; double m = 2 * n := by
  intro m
  sorry

theorem doubleZero' : ∀ n, double n = 2 * n
  | 0 => rfl
  | n + 1 => by have := double_eq n; sorry

theorem needs_answer : answer = 1 := sorry
example : True := sorry
end Demo
`.replaceAll('\n', '\r\n');

test('add makes a goal of each open theorem, once, and writes over nothing', async () => {
  const other = goalFiles('demo-double-eq', 'theorem other : True := sorry\n');
  const { root, workspace, lake } = await queue(other);
  const add = (text) =>
    addGoals({ root, workspace, gate, file: join(scratch({ 'My problems.lean': text }), 'My problems.lean') });
  const outcomes = async () => (await add(PROBLEMS)).map(({ kind, goal }) => (goal ? `${kind} ${goal}` : kind));
  const expected = (kind) => [
    'skipped',
    `${kind} demo-double-eq-2`,
    `${kind} demo-double-zero-prime`,
    'skipped',
    'skipped',
  ];
  expect(await outcomes()).toEqual(expected('added'));
  expect(await outcomes()).toEqual(expected('present'));
  const read = (path) => readFileSync(join(root, path), 'utf8');
  expect(read('goals/demo-double-eq.lean')).toBe(other['goals/demo-double-eq.lean']);
  expect(read('goals/demo-double-zero-prime.lean')).toBe(
    "namespace Demo\n\n/-- Twice. -/\ndef double (n : Nat) := n + n\n\ntheorem doubleZero' : ∀ n, double n = 2 * n := by\n  sorry\n\nend Demo\n",
  );
  await expect(add('theorem t : 1 + = 2 := sorry')).rejects.toThrow(/does not compile.*1:\d+/);
  expect(validateFolder(root)).toEqual([]);
  await lake('build');
});

test('init makes a queue once, and refuses another project', () => {
  const root = join(scratch(), 'new');
  expect(isQueue(root)).toBe(false);
  expect(initQueue(root, toolchain)).toContain('lakefile.toml');
  expect([isQueue(root), validateFolder(root), initQueue(root, toolchain)]).toEqual([true, [], []]);
  expect(() => initQueue(scratch({ 'lakefile.lean': '' }), toolchain)).toThrow(/Lake project already/);
});
