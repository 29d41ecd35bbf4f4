import { synced } from './harness.js';

const BASE = 'theorem base (n : Nat) : n ≤ n + 1 := by sorry\n';
const USES = 'import Base\ntheorem middle : 1 ≤ 2 := by sorry\ntheorem top : 1 ≤ 2 ∧ True := by sorry\n';

async function chain() {
  const p = await synced({ 'Base.lean': BASE, 'Uses.lean': USES });
  await p.prove('middle', 'exact base 1');
  await p.prove('top', 'exact ⟨middle, trivial⟩');
  return p;
}

test('conditional proofs wait, are promoted down the chain, and bring along the file that they need', async () => {
  const p = await chain();
  await p.land(await p.failureOf('middle'));
  expect(await p.outcomes()).toEqual({ base: 'open', middle: 'rests on base', top: 'rests on middle' });
  const paths = async (layout, allowConditional) =>
    (await layout.pendingChanges({ allowConditional })).changes.map(({ path }) => path);
  expect(await paths(p.layout, false)).toEqual([]);
  expect(await paths(p.layout, true)).toEqual(['Uses.lean']);

  await p.prove('base', 'omega');
  expect(await p.outcomes()).toEqual({ base: 'proved', middle: 'proved', top: 'proved' });
  expect(await paths(p.layoutFor('Uses.lean'), false)).toEqual(['Base.lean', 'Uses.lean']);
});

test('an unconditional proof replaces a conditional one, and never the other way round', async () => {
  const p = await chain();
  await p.prove('middle', 'decide');
  await p.prove('middle', 'exact base 1');
  expect(await p.outcomes()).toEqual({ base: 'open', middle: 'proved', top: 'proved' });
});

test("the user's own proof promotes what rested on it", async () => {
  const p = await chain();
  p.write({ 'Base.lean': BASE.replace('sorry', 'omega') });
  await p.layout.sync();
  expect(await p.outcomes()).toEqual({ middle: 'proved', top: 'proved' });
});

test('a proof from a refuted goal is dropped and barred, and one from missing data waits', async () => {
  const p = await synced({
    'A.lean': `theorem untrue : 1 = 2 := sorry\ntheorem hence : 2 = 1 := sorry\ndef price : Fin 3 := sorry\ntheorem low : price.1 < 3 := sorry\n`,
  });
  await p.prove('hence', 'exact untrue.symm');
  await p.prove('low', 'exact price.2');
  await p.refute('untrue', 'decide', 'any');
  expect(await p.outcomes()).toEqual({
    untrue: 'refuted by any',
    hence: 'open',
    price: 'skipped',
    low: 'rests on price',
  });
  expect(await p.layout.revokedProofs(await p.idOf('hence'))).toEqual([{ helpers: [], fills: ['exact untrue.symm'] }]);
});

test('theorems of one mutual block are promoted together only by the check of the whole file', async () => {
  const p = await synced({
    'A.lean': `mutual
theorem even : ∀ n : Nat, 0 ≤ n
  | 0 => sorry
  | n + 1 => Nat.le_succ_of_le (odd n)
theorem odd : ∀ n : Nat, 0 ≤ n
  | 0 => sorry
  | n + 1 => Nat.le_succ_of_le (even n)
end
`,
  });
  await p.prove('even', 'omega');
  await p.prove('odd', 'omega');
  expect(await p.outcomes()).toEqual({ even: 'rests on odd', odd: 'rests on even' });
  await p.layout.pendingChanges({ allowConditional: false });
  expect(await p.outcomes()).toEqual({ even: 'proved', odd: 'proved' });
  await p.apply();
  expect(p.read('A.lean')).not.toContain('sorry');
});
