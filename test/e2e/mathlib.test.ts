import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { contents, plain, runJson, unsorry } from '../support/cli.js';
import { describeWithMathlib, mathlib, mathlibManifest, mathlibProject, withMathlib } from '../support/mathlib.js';
import { queueOf } from '../support/queues.js';
import { fixtures, writeFiles } from '../support/scratch.js';

const read = (...path) => readFileSync(join(...path), 'utf8');
const notProved = ({ goals }) => goals.filter(({ outcome }) => outcome !== 'proved');

async function built(root) {
  const { exitCode, all } = await plain('lake', ['build'], root);
  expect(exitCode === 0 || all).toBe(true);
  return all;
}

describeWithMathlib('with Mathlib', () => {
  test('fills the holes under its commands and attributes, keeps Lean warm, and leaves its linters nothing to say', async () => {
    const root = mathlibProject(
      { 'Project/Commands.lean': withMathlib(`\n${read(fixtures, 'mathlib/Commands.lean')}`) },
      { options: { 'weak.linter.mathlibStandardSet': true, 'weak.linter.style.header': false, autoImplicit: false } },
    );
    const { report, stderr } = await runJson(root, ['--write', '--jobs', '1'], { env: { UNSORRY_LOG_LEVEL: 'debug' } });
    expect(notProved(report)).toEqual([]);
    expect(report.goals).toHaveLength(12);
    const started = stderr.split('\n').filter((line) => line.includes('"Lean started"'));
    expect(started.map((line) => JSON.parse(line).role).sort()).toEqual(['auditor', 'checker', 'compiler']);
    expect(await built(root)).not.toMatch(/warning/);
  });

  test('fills a hole of every shape', async () => {
    const folder = join(fixtures, 'holes/Holes');
    // Mathlib has a `Tree` of its own.
    const files = readdirSync(folder).map((name) => [
      `Holes/${name}`,
      withMathlib(read(folder, name).replaceAll('Tree', 'Bush')),
    ]);
    const root = mathlibProject(Object.fromEntries(files), { library: 'Holes' });
    const { report } = await runJson(root, ['--write']);
    expect(notProved(report).filter(({ file }) => file !== 'Holes/LeaveAlone.lean')).toEqual([]);
    expect(read(root, 'Holes/LeaveAlone.lean')).toBe(withMathlib(read(folder, 'LeaveAlone.lean')));
    await built(root);
  });

  test('proves a queue’s goals', async () => {
    const root = queueOf({
      square: withMathlib('theorem square (x y : ℝ) : (x + y) ^ 2 = x ^ 2 + 2 * x * y + y ^ 2 := by\n  sorry\n'),
      lemma: withMathlib('lemma half (x : ℝ) (h : 2 * x < 1) : x < 1 := by\n  sorry\n'),
    });
    writeFiles(root, {
      'lakefile.toml': `${read(root, 'lakefile.toml')}\n[[require]]\nname = "mathlib"\npath = ${JSON.stringify(mathlib)}\n`,
      'lake-manifest.json': mathlibManifest('queue'),
    });
    expect((await runJson(root, ['--write'])).outcomes).toEqual({ square: 'proved', half: 'proved' });
    expect(Object.keys(contents(root)).filter((path) => /^library\/.*\.lean$/.test(path))).toHaveLength(2);
    expect((await unsorry(['validate', root])).exitCode).toBe(0);
    await built(root);
  });
});
