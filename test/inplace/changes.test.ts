import { InfrastructureError } from '../../src/core/errors.js';
import { synced } from './harness.js';

const hole = (name) => `theorem ${name} : 1 < 2 := by sorry\n`;
const holes = (...names) => names.map(hole).join('');
const helper = (name) => [`theorem ${name} : 1 < 2 := by decide`];

test('a proof that breaks a later declaration is revoked, with the promotion of what rested on it', async () => {
  const p = await synced({ 'A.lean': `${holes('a', 'b', 'c', 'd')}def taken := 1\n` });
  await p.prove('a', 'decide');
  await p.prove('b', 'exact taken', helper('taken'));
  await p.prove('c', 'exact b');
  await p.prove('d', 'decide');
  const { revoked } = await p.layout.pendingChanges({ allowConditional: false });
  const goal = await p.idOf('b');
  expect(revoked).toEqual([{ goal, reason: expect.stringMatching(/it breaks A\.lean.*taken/) }]);
  expect(await p.outcomes()).toEqual({ a: 'proved', b: 'open', c: 'rests on b', d: 'proved' });
  expect(await p.record('b')).toMatchObject({ affinity: 0 });
  expect(await p.layout.revokedProofs(goal)).toEqual([{ helpers: helper('taken'), fills: ['exact taken'] }]);

  p.write({ 'A.lean': holes('a', 'b', 'c', 'd') });
  await p.layout.sync();
  expect(await p.layout.revokedProofs(goal)).toEqual([]);
});

test('a proof that breaks an importer is revoked, even when that is out of scope or has proofs of its own', async () => {
  const p = await synced({
    'A.lean': holes('a', 'b', 'c'),
    'B.lean': `import A\n${hole('mine')}def taken := 1\n`,
    'C.lean': "import A\n/-- info: 'c' depends on axioms: [sorryAx] -/\n#guard_msgs in\n#print axioms c\n",
    'Broken.lean': 'import A\ndef wrong : Nat := true\n',
  });
  await p.prove('a', 'exact taken', helper('taken'));
  for (const name of ['b', 'c', 'mine']) await p.prove(name, 'decide');
  await p.layout.pendingChanges({ allowConditional: false });
  expect(await p.outcomes()).toEqual({ a: 'open', b: 'proved', c: 'open', mine: 'proved' });
  await p.prove('c', 'omega');
  expect((await p.layoutFor('A.lean').pendingChanges({ allowConditional: false })).revoked).toHaveLength(1);
});

test('proofs that add warnings are revoked, and two that chose one helper name both stay', async () => {
  const p = await synced({ 'A.lean': `def unused := 1\n${holes('a', 'b', 'c', 'd')}` });
  for (const name of ['a', 'c']) await p.prove(name, 'simp [unused]');
  for (const name of ['b', 'd']) await p.prove(name, 'exact aux', helper('aux'));
  const { revoked } = await p.apply();
  expect(revoked.map(({ reason }) => reason)).toEqual(Array(2).fill(expect.stringContaining('adds a warning')));
  expect(p.read('A.lean')).toContain('theorem d : 1 < 2 := by exact aux_2');
});

test('a file that cannot be checked keeps its proofs and those that rest on them, and the others are written', async () => {
  const p = await synced({
    'A.lean': hole('a'),
    'B.lean': `import A\n${holes('fromA', 'b')}`,
    'C.lean': hole('c'),
    'D.lean': 'import C\n',
  });
  for (const name of ['a', 'b', 'c']) await p.prove(name, 'decide');
  await p.prove('fromA', 'exact a');
  p.hooks.file = ({ path }) =>
    path === 'A.lean' ? { kind: 'unchecked', cause: 'deadline', reason: 'It ran out of time.' } : undefined;
  p.hooks.survey = ({ path }) => (path === 'D.lean' ? Promise.reject(new InfrastructureError('killed')) : undefined);
  const { changes, revoked, unchecked } = await p.layout.pendingChanges({ allowConditional: false });
  expect(changes).toMatchObject([
    { path: 'B.lean', after: `import A\n${hole('fromA')}${hole('b').replace('sorry', 'decide')}` },
  ]);
  expect(revoked).toEqual([]);
  expect(Object.fromEntries(unchecked.map(({ goal, reason }) => [goal, reason]))).toEqual({
    [await p.idOf('a')]: expect.stringMatching(/^A\.lean .*out of time/),
    [await p.idOf('fromA')]: expect.stringMatching(/^A\.lean /),
    [await p.idOf('c')]: expect.stringMatching(/^D\.lean .*killed/),
  });
  expect(Object.values(await p.outcomes())).toEqual(Array(4).fill('proved'));
});

test('a second check starts no Lean, and writing the proofs puts no other result in doubt', async () => {
  const p = await synced({ 'A.lean': `${holes('a', 'b', 'c')}theorem no : 2 < 1 := sorry\n`, 'B.lean': hole('alone') });
  for (const name of ['a', 'alone']) await p.prove(name, 'decide');
  await p.prove('c', 'exact (And.intro a b).2');
  await p.refute('no', 'decide', 'any');
  const { changes } = await p.layout.pendingChanges({ allowConditional: false });
  const again = async () =>
    expect((await p.layoutFor().pendingChanges({ allowConditional: false })).changes).toEqual(changes);
  expect(await p.leanCalls(again)).toEqual([]);
  await p.apply();
  expect(await p.leanCalls(() => p.layout.sync())).toEqual(['importGraph', 'prepare', 'survey']);
  expect(await p.outcomes()).toEqual({ b: 'open', c: 'rests on b', no: 'refuted by any' });
  await p.prove('b', 'decide');
  await p.apply();
  expect(p.read('A.lean').match(/sorry/g)).toHaveLength(1);
});
