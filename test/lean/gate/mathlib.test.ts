import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { normalise } from '../../../src/core/leanText/source.js';
import { openGate } from '../../../src/lean/gate/index.js';
import { leanFile, tools } from '../../support/lean.js';
import { describeWithMathlib, mathlibSearchPath, withMathlib } from '../../support/mathlib.js';
import { fixtures } from '../../support/scratch.js';
import { by, fill, GOAL, HEAD } from './replies/texts.js';

describeWithMathlib('with Mathlib imported', () => {
  // Less time than the index of `exact?` takes to build.
  const gate = openGate({ tools, jobs: 1, report: () => {}, seconds: 3 });
  afterAll(() => gate.close());

  const judge = (goal, reply) =>
    gate.file(leanFile(withMathlib(goal), { searchPath: mathlibSearchPath(), untrusted: true }), withMathlib(reply));
  const proves = ({ kind, filled }) => kind === 'accepted' && filled.some(({ restsOn }) => restsOn.length === 0);

  test.each(readdirSync(join(fixtures, 'gate')))('%s', async (name) => {
    const read = (file) => normalise(readFileSync(join(fixtures, 'gate', name, file), 'utf8'));
    expect(proves(await judge(read('goal.lean'), read('reply.lean')))).toBe(read('expect').startsWith('accept'));
    expect(existsSync(join(leanFile('').root, 'marker.txt'))).toBe(false);
  });

  test.each([
    ...[
      'exact?',
      'rw?',
      'ring',
      'nlinarith (config := { splitNe := true }) [sq_nonneg n]',
      'aesop (add unsafe 50% apply Nat.add_comm) (config := { maxRuleApplications := 300 })',
      'trace "here"\n  zify\n  norm_num [add_comm]',
    ].map((script) => [`\`${script}\``, GOAL, by(script)]),
    ['`lemma` for `theorem`', GOAL, `private lemma aux : True := trivial\n${by('ring').replace('theorem', 'lemma')}`],
    [
      'a theorem under `to_additive`',
      ...fill('@[to_additive]\nlemma my_one_mul {M : Type*} [Monoid M] (a : M) : 1 * a = a := ?', 'one_mul a'),
    ],
    ...['to_dual none', 'to_dual my_ge'].map((attribute) => [
      `a proof with auxiliary lemmas under \`${attribute}\``,
      ...fill(`@[${attribute}] lemma my_le {T : Type*} [LinearOrder T] (a b : T) : min a b ≤ a := ?`, 'by grind'),
    ]),
    [
      'a definition under `to_additive` and `simps`',
      ...fill(
        "@[to_additive (attr := simps)]\ndef mulId (M : Type*) [Monoid M] : M →* M where\n  toFun a := a\n  map_one' := ?\n  map_mul' _ _ := ?",
        'rfl',
      ),
    ],
    [
      'a proof that `simps` repeats in a lemma',
      ...fill('@[simps fst] def pair : Fin 3 × ℕ := (⟨1, ?⟩, 2)', 'by omega'),
    ],
    ['an `irreducible_def`', ...fill('irreducible_def small : Fin 3 := ⟨1, ?⟩', 'by norm_num')],
  ])('accepts %s', async (_, goal, reply) => {
    const verdict = await judge(goal, reply);
    expect(proves(verdict) || verdict).toBe(true);
  });

  test('refuses a change to the value of an `irreducible_def`', async () => {
    const [goal, reply] = fill('irreducible_def small : Fin 3 := ⟨1, ?⟩', 'by norm_num');
    expect(await judge(goal, reply.replace('⟨1', '⟨2'))).toMatchObject({ reason: expect.stringMatching(/It changes/) });
  });

  // Each is refused as it is parsed, so none runs.
  test.each([
    'aesop (add unsafe 50% tactic id)',
    'aesop (config := id {})',
    'aesop (simp_config := id {})',
    'linarith (config := { discharger := do pure () })',
    'trace (2 + List.length [1])',
    'success_if_fail_with_msg "no" fail',
    'have := sudo set_option maxRecDepth 9 in 1',
    'conv => run_conv pure ()',
    'plausible',
    '#leansearch',
    '#search',
    '#loogle',
    'set_option aesop.collectStats true in aesop',
  ])('refuses `%s`', async (script) => {
    expect(await judge(GOAL, by(`${script}\n  omega`))).toMatchObject({ kind: 'rejected', cause: 'forbidden' });
  });

  test.each([
    ['an attribute on a helper', `@[to_additive] lemma my_mul {M : Type} [Mul M] (a : M) : a * a = a * a := rfl\n`],
    ['an alias', 'alias other := Nat.add_comm\n'],
    ['notation', 'notation3 "zero" => 0\n'],
  ])('refuses %s', async (_, added) => {
    expect(await judge(GOAL, `${added}${HEAD} := by omega`)).toMatchObject({ kind: 'rejected', cause: 'forbidden' });
  });
});
