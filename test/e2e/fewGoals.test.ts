import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { baseEnv, plain, runJson, stored, unsorry } from '../support/cli.js';
import { printed } from '../support/processes.js';
import { checkout, scratch, writeFiles } from '../support/scratch.js';

const folder = scratch({
  'dep/lakefile.toml': 'name = "dep"\n[[lean_lib]]\nname = "Dep"\n',
  'dep/Dep.lean': 'def size : Nat := 4\n',
  'app/lakefile.toml': 'name = "app"\n[[require]]\nname = "dep"\npath = "../dep"\n[[lean_lib]]\nname = "App"\n',
});
const app = join(folder, 'app');
beforeAll(() => plain('lake', ['build', 'Dep'], app));

const save = (text) => writeFiles(app, { 'App.lean': `import Dep\n\n${text}` });
const saved = () => readFileSync(join(app, 'App.lean'), 'utf8');
const env = { UNSORRY_LOG_LEVEL: 'debug' };
const roles = (log) =>
  [...log.matchAll(/^.*Lean started.*$/gm)].map(([line]) => /compiler|auditor|checker/.exec(line)[0]);
const hasStartedTemporal = () => existsSync(join(app, '.unsorry/temporal'));

test('beside a library, easy goals are proved and written with neither Temporal nor a checker', async () => {
  save(
    'theorem a (n : Nat) : size ≤ n + size := by\n  sorry\n\ntheorem b (n : Nat) (h : 0 < n) : n - 1 < n + 1 := sorry\n',
  );
  const { exitCode, stderr, stdout } = await unsorry(['run', app, '--write'], { env });
  expect([exitCode, roles(stderr), hasStartedTemporal()]).toEqual([0, ['compiler', 'auditor'], false]);
  expect(stderr).toMatch(/App\.lean:4:2: proved a\n/);
  expect(stdout).toContain('2 goals: 2 proved.');
  expect(Object.keys(await stored(app, 'proof-runs'))).toHaveLength(2);
  expect(await plain('lake', ['build', 'App'], app)).toMatchObject({ exitCode: 0 });
  expect(saved()).not.toContain('sorry');
});

test('so is one step of a proof, and the other is left alone', async () => {
  save('theorem c (n : Nat) : n = 7 := by\n  have : n < n + 1 := by\n    sorry\n  sorry\n');
  const { exitCode } = await unsorry(['run', `${join(app, 'App.lean')}:5`, '--write']);
  expect([exitCode, hasStartedTemporal()]).toEqual([0, false]);
  expect(saved()).toMatch(/:= by\n {4}\w.*\n {2}sorry\n$/);
  expect(saved().match(/sorry/g)).toHaveLength(1);
});

test('so is a goal whose proof uses one that has just been proved', async () => {
  const claim = '(n : Nat) : f n = n + 1 :=';
  save(`def f (n : Nat) := n + 1\ntheorem g ${claim} sorry\ntheorem h ${claim} by\n  have := g n\n  sorry\n`);
  expect([(await runJson(app)).outcomes, hasStartedTemporal()]).toEqual([{ g: 'proved', h: 'proved' }, false]);
});

test('a goal that needs more gets its cycle, and what was found before it is kept', async () => {
  save('theorem d (n : Nat) : n ≤ n + 2 := sorry\n\ntheorem e (n : Nat) : n * n = n := sorry\n');
  const { outcomes } = await runJson(app, ['--budget', '3']);
  expect([outcomes, hasStartedTemporal()]).toEqual([{ d: 'proved', e: 'refuted' }, true]);
});

test('a stranger’s goal is searched for in a checker, as the Action has it for a fork', async () => {
  save('theorem i (n : Nat) : n ≤ n + 3 := sorry\n');
  const script = `
    import { projectsAt } from './dist/run/projects.js';
    import { runProjects } from './dist/run/runProjects.js';
    const projects = await projectsAt({ env: process.env, report() {} }, process.argv[1], { untrusted: true });
    console.log((await runProjects(projects, { signal: new AbortController().signal })).goals[0].outcome);`;
  const ran = await execa(process.execPath, ['--input-type=module', '--eval', script, app], {
    cwd: checkout,
    env: baseEnv,
  });
  expect(ran.stdout).toBe('proved');
});

test('a run follows the workers that serve the project', async () => {
  const worker = unsorry(['worker', app, '--jobs', '1'], { env: { UNSORRY_METRICS_PORT: '0' } });
  try {
    await printed(worker, /The worker is serving/);
    save('theorem j (n : Nat) : n ≤ n + 4 := sorry\n');
    expect(await runJson(app)).toMatchObject({
      outcomes: { j: 'proved' },
      stderr: expect.stringMatching(/follows it/),
    });
  } finally {
    worker.kill();
    await worker;
  }
});
