import { InfrastructureError } from '../../../src/core/errors.js';
import { inGate } from '../../../src/lean/checker/inGate.js';
import { openChecker } from '../../../src/lean/checker/index.js';
import { openGate } from '../../../src/lean/gate/index.js';
import { SHOW_GOALS } from '../../../src/provers/tactics/environment/requests.js';
import { leanFile, tools, workpiece } from '../../support/lean.js';

const gate = openGate({ tools, jobs: 1, report() {} });
const checker = openChecker({ tools, jobs: 1 });
const shared = inGate(checker, gate);
afterAll(() => Promise.all([gate.close(), checker.close()]));

const GOAL = 'theorem goal : 1 = 2 := by sorry\n';
const after = (one, prefix, work, overrides = {}) => one.use(leanFile(prefix + GOAL, overrides), prefix.length, work);

test.each([
  ['nothing', ''],
  ['a header alone', '/- é -/\nimport Init\n\n'],
  ['a namespace and a comment', 'namespace Ü\ndef «α β» := 1\nvariable (n : Nat)\n-- ∀\n\n'],
  ['a command with an error', 'def one : Nat := "é"\n'],
  ['a module’s header', 'module\npublic def one := 1\n'],
])('after %s, a check says what the checker’s own process says', async (_, prefix) => {
  const tails = [
    `example (é : Nat) : é = é := by\n  ${SHOW_GOALS}\n  sorry\n`,
    'theorem goal : ∀ ü : Nat, n = n ∧ «α β» = one := by\n  simp only []\n',
    'example : True := by trivial /- never closed\n',
  ];
  const said = (one) =>
    after(one, prefix, async (session) => {
      const all = [];
      for (const tail of tails) all.push((await session.check(tail, 10)).diagnostics);
      return all;
    });
  expect(await said(shared)).toEqual(await said(checker));
});

test('the gate sees neither what a check declared nor the plugin', async () => {
  const piece = await workpiece(gate, GOAL);
  const atSite = 'set_option unsorry.site "none" in skip';
  await after(shared, '', async (session) => {
    const { diagnostics } = await session.check(`axiom cheat : 1 = 2\nexample : True := by ${atSite}\n`, 10);
    expect(diagnostics.map(({ message }) => message)).toEqual(['unsorry has no such site']);
  });
  const verdict = await gate.proof(piece, { helpers: [], fills: ['exact cheat'] });
  expect(verdict).toMatchObject({ kind: 'rejected', reason: expect.stringMatching(/unknown identifier/i) });
  const { diagnostics } = await gate.survey(leanFile(`example : True := by ${atSite}\n`));
  expect(diagnostics.map(({ severity }) => severity)).toEqual(['error']);
});

test('a check that passes its deadline is cancelled, and the process goes on', async () => {
  const endless =
    'set_option maxHeartbeats 0 in\nexample : True := by iterate 100 iterate 100 iterate 100 iterate 100 skip\n';
  const kinds = await after(shared, '', async (session) => [
    (await session.check(endless, 0.1)).kind,
    (await session.check('example : True := trivial\n', 5)).kind,
  ]);
  expect(kinds).toEqual(['unchecked', 'done']);
});

test('a check that cannot be cancelled ends the process, and the gate goes on in another', async () => {
  const endless = 'partial def spin (n : UInt64) : UInt64 := spin (n + 1)\n#eval spin 0\n';
  await expect(after(shared, '', (session) => session.check(endless, 0.1))).rejects.toThrow(InfrastructureError);
  const piece = await workpiece(gate, 'theorem fine : 1 = 1 := by sorry\n');
  expect(await gate.proof(piece, { helpers: [], fills: ['rfl'] })).toMatchObject({ kind: 'accepted' });
});

test('a stranger’s text is refused', async () => {
  const checking = after(shared, '', (session) => session.check('', 1), { untrusted: true });
  await expect(checking).rejects.toThrow(/own text/);
});
