import { answerNotes } from '../../src/queue/answers.js';
import { statementSha } from '../../src/records/values.js';

const PROOF = 'library/Unsorry/G.lean';

async function answers(goal, files, changed = 'goals/g.lean') {
  const all = { 'goals/g.lean': `${goal} := sorry\n`, ...files };
  const tree = { read: async (path) => all[path], list: async () => ['goals/g.lean'] };
  const [note] = await answerNotes(tree, [{ path: changed, fact: undefined }], false);
  return note.fact.answers;
}

test.each([
  ['layout and comments', 'def a := 1\ntheorem g : a = 1', '/-- One. -/\ndef a :=\n  1\ntheorem g :\n    a = 1'],
  ['helpers', 'theorem g (f : Nat) : f = f', 'def f := 1\ntheorem h : f = 1 := rfl\ntheorem g (f : Nat) : f = f'],
  ['a dropped `open`', 'open Nat List\ndef a := 1\ntheorem g : a = 1', 'open Nat\ndef a := 1\ntheorem g : a = 1'],
  ['definitions in a module', 'private def a := 1\ntheorem g : a = 1', 'import Unsorry.Defs.G\ntheorem g : a = 1'],
])('a proof answers its goal despite %s', async (_, goal, proved) => {
  const files = { [PROOF]: `${proved} := rfl\n`, 'library/Unsorry/Defs/G.lean': 'def a := 1\n' };
  expect((await answers(goal, files)).proof).toBe(true);
});

const TWO = 'def A.a := 1\ndef B.a := 2\n';

test.each([
  ['a changed definition', 'def a := 2\ntheorem g : a = 1', 'def a := 1\ntheorem g : a = 1'],
  ['a removed definition', 'theorem g : a = 1', 'def a := 1\ntheorem g : a = 1'],
  ['a new instance', 'instance : Add Nat := ⟨Nat.mul⟩\ntheorem g : 1 + 1 = 2', 'theorem g : 1 + 1 = 2'],
  ['a changed variable', 'variable (n : Int)\ntheorem g : 0 ≤ n', 'variable (n : Nat)\ntheorem g : 0 ≤ n'],
  [
    'a lost hypothesis',
    'variable (h : False)\ntheorem g : False',
    'variable (h : False)\ninclude h\ntheorem g : False',
  ],
  ['another namespace', `${TWO}open B\ntheorem g : a = 1`, `${TWO}open A\ntheorem g : a = 1`],
  ['a change after `let`', 'theorem g : let a := 2; a = 1', 'theorem g : let a := 1; a = 1'],
  [
    'a change below a lemma',
    'theorem h : True := trivial\ntheorem g : 1 = 2',
    'theorem h : True := trivial\ntheorem g : 1 = 1',
  ],
])('no answer outlasts %s, though the sha does', async (_, goal, proved) => {
  expect(statementSha(goal)).toBe(statementSha(proved));
  const files = { [PROOF]: `${proved} := rfl\n`, 'refutations/g.lean': `${proved} := sorry\n` };
  expect(await answers(goal, files)).toEqual({ proof: false, refutation: false });
  expect((await answers(goal, files, PROOF)).proof).toBe(false);
});

test('the sha decides for a proof that is worded otherwise', async () => {
  const files = { [PROOF]: 'theorem g : (1 : Nat) = 1 := rfl\n' };
  expect((await answers('theorem g : 1 = 1', files)).proof).toBe(statementSha('theorem g : 1 = 1'));
});

test('the index record stands for a proof that is kept elsewhere', async () => {
  expect((await answers('theorem g : 1 = 1', {})).proof).toBe(true);
});
