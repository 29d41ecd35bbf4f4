import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { cpSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scriptsFor } from '../../../src/provers/tactics/finish/chainScript.js';
import { tacticsProver } from '../../../src/provers/tactics/index.js';
import { byAnalogy, scriptIn } from '../../../src/provers/tactics/methods/replay.js';
import { contentName } from '../../../src/provers/tactics/premises/saved.js';
import { PremiseStore } from '../../../src/provers/tactics/premises/store.js';
import { withLock } from '../../../src/tools/lock.js';
import { leanFile, toolchain, workpiece } from '../../support/lean.js';
import { scratch } from '../../support/scratch.js';
import { assignment, openProver } from './support.js';

const { gate, checker, prover } = openProver();

/** Takes a lock as another command would, and gives the function that frees it. */
const holdLock = (path) => new Promise((held) => void withLock(path, () => new Promise(held)));

const library = (middle) => `module
public section
@[irreducible] def Red (n : Nat) : Prop := n = n
@[irreducible] def Green (n : Nat) : Prop := n = n
@[irreducible] def Blue (n : Nat) : Prop := n = n
@[irreducible] def Grey (n : Nat) : Prop := n = n
theorem first {n : Nat} (_ : Red n) : Green (n + 1) := by unfold Green; rfl
theorem ${middle} {n : Nat} (_ : Green n) : Blue (2 * n) := by unfold Blue; rfl
theorem last {n : Nat} : Grey n ↔ Blue n := by unfold Grey Blue; rfl
`;

test("a change to the project's own imports builds no second ranker", async () => {
  const store = new PremiseStore(checker);
  const { file } = await workpiece(gate, 'theorem goal : True := by sorry\n');
  const modules = [['Init.Prelude', `${toolchain.prefix}/lib/lean/Init/Prelude.olean`]];
  const ranker = await store.indexing(file, 'before', modules).ranker;
  expect((await store.indexing(file, 'after', modules).ranker) === ranker).toBe(true);
  expect((await store.indexing(file, 'others', []).ranker) === ranker).toBe(false);
});

describe('the index of a library', () => {
  // The cache outlives the tests, and knows a module by its content.
  const mark = `def mark := "${randomUUID()}"\n`;
  const build = (root, middle) => {
    writeFileSync(join(root, 'Colours.lean'), library(middle) + mark);
    execFileSync(`${toolchain.prefix}/bin/lean`, ['Colours.lean', '-o', 'Colours.olean'], { cwd: root });
  };
  const indexed = [];
  const watched = { ...checker, messages: (file, ms) => (indexed.push(file.text), checker.messages(file, ms)) };
  const pieceIn = (root, stamp, statement = '(k : Nat) (h : Red k) : Grey (2 * (k + 1))') =>
    workpiece(gate, `module\nimport Colours\ntheorem goal ${statement} := by sorry\n`, {
      root,
      searchPath: [root],
      stamp,
    });
  const prove = async (root, stamp) => {
    const outcome = await tacticsProver({ checker: watched, gate }).attempt(assignment(await pieceIn(root, stamp)));
    return outcome.proof?.fills ?? outcome.failure;
  };
  const modulesIn = (root) => [['Colours', join(root, 'Colours.olean')]];

  test('chains three lemmas, and is built once for all copies, and again after a change or damage', async () => {
    const [root, copy] = [scratch(), scratch()];
    build(root, 'second');
    expect(await prove(root, '1')).toEqual(['exact last.mpr (second (first h))']);
    indexed.length = 0;
    await prove(root, '1');
    cpSync(root, copy, { recursive: true });
    const { tables } = await new PremiseStore(watched).indexing(leanFile(''), '', modulesIn(copy)).ranker;
    expect([tables[0].names, indexed]).toEqual([['first', 'second', 'last'], []]);
    const table = contentName({ name: 'Colours', olean: join(root, 'Colours.olean') });
    truncateSync(join(`${await checker.plugin(toolchain)}.premises`, table), 9);
    expect([await prove(root, '1'), indexed.splice(0).length]).toEqual([['exact last.mpr (second (first h))'], 1]);
    build(root, 'renamed');
    expect(await prove(root, '2')).toEqual(['exact last.mpr (renamed (first h))']);
    expect(indexed.splice(0).map((text) => text.match(/example/g).length)).toEqual([1]);
  });

  test('keeps no easy goal waiting, nor a search that is stopped, and is built by one of two commands', async () => {
    const root = scratch();
    build(root, 'third');
    const release = await holdLock(`${await checker.plugin(toolchain)}.premises.lock`);
    const [one, other] = [0, 1].map(() => tacticsProver({ checker: watched, gate }));
    const [easy, hard] = [await pieceIn(root, '1', '(k : Nat) (h : Red k) : Green (k + 1)'), await pieceIn(root, '1')];
    try {
      expect((await one.attempt(assignment(easy, { withoutIndex: 'at first' }))).proof.fills).toEqual([
        'exact first h',
      ]);
      expect((await other.attempt(assignment(hard, { cheap: true, withoutIndex: 'throughout' }))).kind).toBe('failed');
      const signal = AbortSignal.timeout(500);
      await expect(one.inspect(hard, signal, ({ premises }) => premises.index(), false)).rejects.toThrow();
      expect(indexed).toEqual([]);
    } finally {
      release();
    }
    for (const each of [one, other]) {
      const { proof } = await each.attempt(assignment(hard, { withoutIndex: 'at first' }));
      expect(proof.fills).toEqual(['exact last.mpr (third (first h))']);
    }
    expect(indexed.splice(0)).toHaveLength(1);
  });
});

test('adapts the proof of a similar theorem above', async () => {
  const text = `theorem greeting_left (a : Nat) : ∃ s : String, s.length = 11 ∧ min a 11 ≤ a :=
  ⟨"hello world", by decide, Nat.min_le_left _ _⟩
theorem greeting_right (a : Nat) : ∃ s : String, s.length = 11 ∧ min 11 a ≤ a := by sorry
`;
  const outcome = await prover.attempt(assignment(await workpiece(gate, text)));
  expect(outcome.proof.fills).toEqual(['exact ⟨"hello world", by decide, Nat.min_le_right _ _⟩']);
});

test('adapts a proof from another file of the project', async () => {
  const root = scratch({
    'Base.lean':
      'theorem long_left (a : Nat) : ∃ s : String, s.length = 12 ∧ a ≤ max a 12 :=\n  ⟨"a dozen here", by decide, Nat.le_max_left _ _⟩\n',
  });
  execFileSync(`${toolchain.prefix}/bin/lean`, ['Base.lean', '-o', 'Base.olean'], { cwd: root });
  const text = 'import Base\ntheorem long_right (a : Nat) : ∃ s : String, s.length = 12 ∧ a ≤ max 12 a := by sorry\n';
  const piece = await workpiece(gate, text, { root, searchPath: [root], ownRoots: ['Goal', 'Base'] });
  const { proof } = await prover.attempt(assignment(piece));
  expect(proof.fills).toEqual(['exact ⟨"a dozen here", by decide, Nat.le_max_right _ _⟩']);
});

test.each([
  ['theorem t : p := by -- why\n  intro h\n  exact h', 'intro h\nexact h'],
  ['/-- a := b -/\n@[simp] lemma t (a : Nat := 1) : p :=\n  foo a', 'exact foo a'],
  ['theorem t : ∀ n, p n\n  | 0 => a\n  | _ => b', undefined],
])('takes the proof out of %j', (declaration, script) => {
  expect(scriptIn(declaration)).toBe(script);
});

test.each([
  ['simp [sup_le_left, h.right]', 'A.sup_left', 'A.inf_right', 'simp [inf_le_right, h.left]'],
  ['rw [add_comm, add_one]', 'add_two', 'mul_one', 'rw [mul_comm, mul_two]'],
  ['exact le_foo', 'le_bar', 'lt_foo', 'exact lt_bar'],
  ['exact HeadRule.sound headCase', 'head_ok', 'tail_ok', 'exact TailRule.sound tailCase'],
])('rewrites %j by analogy', (script, from, to, expected) => {
  expect(byAnalogy(script, from, to)).toBe(expected);
});

test('writes a chain as a term, as a tree and as it was run', () => {
  const steps = [['rw [a]', 1], ['rw [← b]', 1], ['apply c', 2], ['apply h', 0], ['omega', 0]]; // prettier-ignore
  expect(scriptsFor(steps, new Map())).toEqual([
    'rw [a, ← b]\nexact c h (by omega)',
    'rw [a, ← b]\napply c\n· apply h\n· omega',
    'rw [a]\nrw [← b]\napply c\napply h\nomega',
  ]);
});
