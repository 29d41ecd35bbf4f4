import { join } from 'node:path';
import { execa } from 'execa';
import { openGate } from '../../../src/lean/gate/index.js';
import { toolchain, tools, workpiece } from '../../support/lean.js';
import { scratch } from '../../support/scratch.js';

const gate = openGate({ tools, jobs: 1, report: () => {} });
afterAll(() => gate.close());

const DEFINITIONS = `def score (n : Nat) : Nat := sorry
def total (n : Nat) : Nat := score n + 1
def half : Nat → Nat | 0 => 0 | 1 => sorry | n + 2 => half n + 1
def down (n : Nat) : Nat := if h : n = 0 then sorry else down (n - 1)
structure Box where n : Nat
instance boxAdd : Add Box := ⟨fun _ _ => sorry⟩
inductive Good : Nat → Prop | mk (n) (h : score n = 0) : Good n | next (n) : Good n → Good (n + 1)
structure Scored where (n : Nat) (h : score n = 0)
def small : Fin 3 := ⟨1, sorry⟩
theorem score_zero (n : Nat) : score n = 0 := sorry
`;
const folder = scratch({ 'Defs.lean': DEFINITIONS, 'Hidden.lean': 'module\npublic def hidden : Nat := sorry\n' });
const compile = (name) =>
  execa(join(toolchain.prefix, 'bin/lean'), ['-o', `${name}.olean`, `${name}.lean`], { cwd: folder });
beforeAll(() => Promise.all(['Defs', 'Hidden'].map(compile)));
const imports = { searchPath: [folder], ownRoots: ['Goal', 'Defs'] };

describe.each([
  ['in the same file', DEFINITIONS],
  ['imported', 'import Defs\n'],
])('a definition whose data is sorry, %s', (_, before) => {
  async function judge(statement, fill) {
    const piece = await workpiece(gate, `${before}${statement} := by sorry\n`, imports);
    return { stubs: piece.target.stubs, verdict: await gate.proof(piece, { helpers: [], fills: [fill] }) };
  }

  test.each([
    ['theorem t : score 1 = score 2', 'rfl', 'score'],
    ['theorem t : score 1 = score 2', 'simp only [score]', 'score'],
    ['example : total 1 = total 2', 'rfl', 'score'],
    ['theorem t : half 2 = 1', 'decide', 'half'],
    ['theorem t : down 1 = down 0', 'rw [down]; rfl', 'down'],
    ['theorem t (a b : Box) : a + b = b + a', 'rfl', 'boxAdd'],
    ['theorem t (s : Scored) : Good 7', 'exact .mk 7 s.h', 'score'],
  ])('is named in `%s`, and `%s` may not unfold it', async (statement, fill, name) => {
    const reason = expect.stringContaining(`unfolds a definition. \`${name}\` is not defined yet`);
    expect(await judge(statement, fill)).toMatchObject({ stubs: [name], verdict: { kind: 'rejected', reason } });
  });

  test.each([
    ['theorem t : total 1 = total 2', 'simp only [total, score_zero]', ['score', 'score_zero']],
    ['theorem t (s : Scored) : Good (s.n + 1)', 'exact .next _ (.mk _ s.2)', ['score']],
    ['theorem t (h : Good 0) : score 0 = 0', 'cases h; assumption', ['score']],
    ['theorem t : small.val = 1', 'rfl', ['small']],
  ])('leaves `%s` to be proved from what is stated', async (statement, fill, restsOn) => {
    const { stubs, verdict } = await judge(statement, fill);
    expect(verdict.restsOn?.map(({ constant }) => constant).sort() ?? verdict).toEqual(restsOn);
    expect(stubs).toEqual(restsOn.includes('score') ? ['score'] : undefined);
  });
});

test('a claim about one is not split, so a split from an earlier release is given up', async () => {
  const piece = await workpiece(gate, 'import Defs\ntheorem t : score 1 = 1 ∧ True := by sorry\n', imports);
  const lemmas = [
    { name: 'a', statement: ': score 1 = 1' },
    { name: 'b', statement: ': True' },
  ];
  const verdict = await gate.split(piece, { lemmas, proof: { helpers: [], fills: ['exact ⟨a, b⟩'] } });
  expect(verdict).toMatchObject({ kind: 'rejected', reason: expect.stringMatching(/not split. `score`/) });
});

test('one whose body its module hides is named too', async () => {
  const { target } = await workpiece(gate, 'module\nimport Hidden\ntheorem t : hidden = 1 := sorry\n', imports);
  expect(target.stubs).toEqual(['hidden']);
});
