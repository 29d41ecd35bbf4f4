import { synced } from './harness.js';

const pair = (left, right) => `exact ⟨${left}, ${right}⟩`;

test('sub-lemmas are assembled at any depth, in the terms of their parent, and written only with its proof', async () => {
  const head = 'namespace Shop\ndef Stock.n : Nat := 2\ndef Other.m : Nat := 3\n\n';
  const parent = 'open Other in\n/-- All three. -/\nprivate theorem Stock.all : n = 2 ∧ m = 3 ∧ n < m := by sorry\n';
  const p = await synced({ 'A.lean': `${head + parent}end Shop\n` });
  const [first, rest] = await p.split('Shop.Stock.all', [': n = 2', ': m = 3 ∧ n < m'], pair);
  const [second, third] = await p.split(rest, [': m = 3', ': n < m'], pair);
  expect((await p.layout.open(third)).piece.ancestors).toHaveLength(2);
  await p.prove(first, 'exact aux', ['theorem aux : Stock.n = 2 := rfl']);
  await p.prove(second, 'exact aux', ['theorem aux : m = 3 := rfl']);
  expect(await p.layout.assemble(rest)).toBeUndefined();
  await p.prove(third, 'decide');
  await p.prove(rest);
  expect(await p.outcomes()).toEqual({ 'Shop.Stock.all': 'open' });
  expect((await p.apply()).changes).toEqual([]);

  await p.prove('Shop.Stock.all');
  await p.apply();
  const helpers = [
    'theorem aux : Stock.n = 2 := rfl',
    'private theorem Stock.all_aux1 : n = 2 := by\n  exact aux',
    'theorem aux_2 : m = 3 := rfl',
    'private theorem Stock.all_aux2_1 : m = 3 := by\n  exact aux_2',
    'private theorem Stock.all_aux2_2 : n < m := by\n  decide',
    `private theorem Stock.all_aux2 : m = 3 ∧ n < m := by\n  ${pair('Stock.all_aux2_1', 'Stock.all_aux2_2')}`,
  ];
  const above = helpers.map((helper) => `open Other in\n${helper}\n\n`).join('');
  const proved = parent.replace('sorry', pair('Stock.all_aux1', 'Stock.all_aux2'));
  expect(p.read('A.lean')).toBe(`${head + above + proved}end Shop\n`);
});

test('a proved sub-lemma of an earlier split is a premise, and comes along only if it is used', async () => {
  const p = await synced({ 'A.lean': 'module\npublic theorem t : 1 < 2 ∧ 2 < 3 := by sorry\n' });
  const [used, unused] = await p.split('t', [': 1 < 2', ': 0 < 1', ': 2 < 3'], (a, _, c) => pair(a, c));
  await p.prove(used, 'decide');
  await p.prove(unused, 'decide');
  const id = await p.idOf('t');
  expect((await p.layout.open(id)).piece.premises.map(({ name }) => name)).toEqual(['t_aux1', 't_aux2']);
  const subs = await p.split('t', [': 2 ≤ 2', ': 2 ≤ 2 → 2 < 3'], (a, b) => pair('t_aux1', `${b} ${a}`));
  expect(subs).toEqual([`${id}-s4`, `${id}-s5`]);
  for (const sub of subs) await p.prove(sub, 'decide');
  await p.prove('t');
  await p.apply();
  expect(p.read('A.lean').match(/(?<=theorem )\w+/g)).toEqual(['t_aux1', 't_aux4', 't_aux5', 't']);
});

test('a conditional sub-lemma makes its parent conditional', async () => {
  const p = await synced({ 'A.lean': 'theorem base : 1 < 2 := sorry\nexample : 1 < 2 ∧ 2 < 3 := sorry\n' });
  const [left, right] = await p.split('example', [': 1 < 2', ': 2 < 3'], pair);
  await p.prove(left, 'exact base');
  expect(await p.outcomes()).toMatchObject({ example: 'blocked' });
  await p.prove(right, 'decide');
  expect(await p.outcomes()).toMatchObject({ example: 'open' });
  await p.prove('example');
  expect(await p.outcomes()).toMatchObject({ example: 'rests on base' });
});

test('a split and its sub-proofs outlast a harmless edit, and one that breaks the split reopens the parent', async () => {
  const file = (second) => `def P : Prop := 1 < 2 ∧ ${second}\ntheorem t : P := by sorry\n`;
  const p = await synced({ 'A.lean': file('2 < 3') });
  const [left, right] = await p.split('t', [': 1 < 2', ': 2 < 3'], pair);
  await p.prove(left, 'decide');
  p.write({ 'A.lean': `-- Harmless.\n${file('2 < 3')}` });
  await p.layout.sync();
  expect([(await p.record('t')).status, (await p.record(left)).status]).toEqual(['blocked', 'proved']);
  p.write({ 'A.lean': file('5 < 3') });
  await p.layout.sync();
  expect(await p.record('t')).toMatchObject({ status: 'open', affinity: 0 });
  expect(await p.layout.open(right)).toBeUndefined();
});
