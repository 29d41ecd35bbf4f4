import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { contents, eventually, plain, runJson, stored, unsorry } from '../support/cli.js';
import { KEY, lean, modelServer } from '../support/modelServer.js';
import { queueOf } from '../support/queues.js';
import { fixtures, scratch } from '../support/scratch.js';

const HEAD = 'theorem goal (n : Nat) : n + 1 = 1 + n :=';
const FILES = { 'Goal.lean': `${HEAD} by\n  sorry\n` };
const [WRONG, RIGHT] = [lean('exact Nat.no_such_lemma n'), lean(`${HEAD} by\n  omega`)];
const ONE_ATTEMPT = { UNSORRY_ATTEMPTS: '1', UNSORRY_DECOMPOSE: '0' };

const flags = (provider) => ['--provider', provider, '--budget', '0'];
const runs = async (project) => Object.values(await stored(project, 'proof-runs'));

function run(project, server, { provider = 'openai', args = [], ...env } = {}) {
  return runJson(project, [...flags(provider), ...args], { env: { ...server.env(provider), ...env } });
}

/** Every byte under the project, which holds the board and Temporal's histories, and every object of its git store. */
async function everythingIn(project) {
  const files = readdirSync(project, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const gitDir = join(project, '.unsorry/repo');
  const objects = await execa('git', ['--git-dir', gitDir, 'cat-file', '--batch-all-objects', '--batch']);
  return [objects.stdout, ...files.map((entry) => readFileSync(join(entry.parentPath, entry.name), 'latin1'))].join('');
}

test.each(['anthropic', 'openai'])(
  '%s: three 429s, a wrong proof and a right one make five requests',
  async (provider) => {
    const limited = { status: 429, message: `Slow down, ${KEY}`, headers: { 'retry-after-ms': '50' } };
    const server = await modelServer([limited, limited, limited, `${WRONG}\n${KEY}`, RIGHT]);
    const project = scratch(FILES);
    const { exitCode, stderr, report } = await run(project, server, {
      provider,
      args: ['--write'],
      UNSORRY_LOG_LEVEL: 'debug',
    });
    expect(exitCode).toBe(0);
    expect(server.requests).toHaveLength(5);
    expect(server.requests[4].prompt).toMatch(/Unknown constant `Nat.no_such_lemma`/);
    expect(await runs(project)).toEqual([expect.stringMatching(/outcome≜proved[^]*attempts≜2/)]);
    expect(report.usage).toMatchObject({ requests: 2, input: 2000, output: 200 });
    expect(contents(project)).toEqual({ 'Goal.lean': `${HEAD} by\n  omega\n` });

    const everything = stderr + (await everythingIn(project));
    expect(everything.includes('Slow down, [redacted]')).toBe(true);
    expect(everything.includes(KEY.slice(-12))).toBe(false);
  },
);

test('a worker that is killed after its reply was saved causes no second request', async () => {
  // The check of this proof takes long enough to be interrupted.
  const slow = 'have : (List.range 600).all (fun a => (List.range 20).all (a * · < 12000)) := by decide +kernel\nomega';
  const server = await modelServer([lean(slow)]);
  const project = scratch(FILES);
  const first = unsorry(['run', project, ...flags('openai')], { env: server.env('openai') });
  const state = join(project, '.unsorry');
  const isSaved = (name) =>
    name.startsWith('board') && readFileSync(join(state, name), 'latin1').includes('decide +kernel');
  await eventually(() => server.requests.length > 0 && readdirSync(state).some(isSaved));
  first.kill('SIGKILL');
  await first;
  expect(await runs(project)).toEqual([]);
  expect((await run(project, server)).outcomes).toEqual({ goal: 'proved' });
  expect(server.requests).toHaveLength(1);
});

test('an outage, a bad key, a cap and a refusal each leave no record, and a key alone sends nothing', async () => {
  let step = { status: 529, headers: { 'retry-after-ms': '10' } };
  const server = await modelServer(() => step);
  const project = scratch(FILES);
  expect((await run(project, server, { UNSORRY_RETRIES: '2' })).exitCode).toBe(3);
  expect(server.requests).toHaveLength(2);

  step = { status: 401, message: `Incorrect API key provided: ${KEY}` };
  const refused = await run(project, server);
  expect([refused.exitCode, server.requests.length]).toEqual([3, 3]);
  expect(refused.stderr).toContain('Set OPENAI_API_KEY');

  const capped = await run(project, server, { UNSORRY_RUN_TOKENS: '10' });
  expect([capped.exitCode, capped.outcomes]).toEqual([1, { goal: 'open' }]);
  expect(capped.stderr).toContain('UNSORRY_RUN_TOKENS');

  expect(capped.report.goals[0].reason).toContain('UNSORRY_RUN_TOKENS');

  step = { text: '', filtered: true };
  const filtered = await run(project, server);
  expect([filtered.exitCode, filtered.report.errors]).toEqual([1, []]);
  expect(filtered.report.goals).toMatchObject([{ outcome: 'open', reason: expect.stringContaining('refused') }]);

  expect(await runs(project)).toEqual([]);
  expect(Object.values(await stored(project, 'goals')).join()).not.toMatch(/aff≜-/);
  expect((refused.stderr + (await everythingIn(project))).includes(KEY.slice(-12))).toBe(false);
  await runJson(project, [], { env: { ...server.env('openai'), ...server.env('anthropic') } });
  expect(server.requests).toHaveLength(4);
});

test('a higher cap wakes a goal that met the old one in the same session', async () => {
  const server = await modelServer([RIGHT]);
  const project = scratch(FILES);
  const env = { ...server.env('openai'), UNSORRY_GOAL_TOKENS: '10' };
  const first = unsorry(['worker', project, ...flags('openai')], { env });
  await eventually(
    async () =>
      existsSync(join(project, '.unsorry/board.db')) &&
      (await unsorry(['events', project])).stdout.includes('UNSORRY_GOAL_TOKENS'),
  );
  first.kill('SIGTERM');
  await first;
  expect((await run(project, server)).outcomes).toEqual({ goal: 'proved' });
});

test('a second cycle’s prompt carries the first one’s lesson, unless lessons are off', async () => {
  const server = await modelServer([WRONG]);
  const project = scratch(FILES);
  for (const lessons of ['1', '1', '0']) await run(project, server, { ...ONE_ATTEMPT, UNSORRY_LESSONS: lessons });
  const [first, second, off] = server.requests.map(({ body }) => JSON.stringify(body));
  expect(second).toMatch(/Lessons.*tried exact Nat.no_such_lemma n \| Unknown constant/);
  expect(off).toBe(first);
  const { stdout } = await unsorry(['events', project, '--goal', 'goal', '--replies']);
  expect(stdout.match(/--- prompt[^]*?--- reply[^]*?Nat\.no_such_lemma/g)).toHaveLength(3);
});

test('a sketch becomes sub-lemmas, and their proofs prove the goal with no further request', async () => {
  const head = 'theorem goal (n : Nat) : n + 1 = 1 + n ∧ n * 1 = n :=';
  const sketch = lean(`${head} by\n  constructor\n  · sorry\n  · sorry`);
  const server = await modelServer([WRONG, sketch, lean('omega')]);
  const project = scratch({ 'Goal.lean': `${head} by\n  sorry\n` });
  expect((await run(project, server, { UNSORRY_ATTEMPTS: '1', args: ['--write'] })).exitCode).toBe(0);
  expect(server.requests).toHaveLength(4);
  expect(await plain('lean', ['Goal.lean'], project)).toMatchObject({ exitCode: 0, all: '' });
});

test('replies that would write a file land nothing that does, even when they are salvaged', async () => {
  const names = ['reject-file-write', 'reject-caught-file-write'];
  const read = (name, file) => readFileSync(join(fixtures, 'gate', name, file), 'utf8');
  const project = scratch(Object.fromEntries(names.map((name, index) => [`G${index}.lean`, read(name, 'goal.lean')])));
  const marker = join(project, 'marker.txt');
  const server = await modelServer(({ prompt }) => {
    const reply = read(names[Number(prompt.includes('G1.lean'))], 'reply.lean').replace('marker.txt', marker);
    // A step left as `sorry` has the sketch elaborated.
    return lean(prompt.includes('split the goal') ? reply.replace('omega', 'sorry') : reply);
  });
  const { report } = await run(project, server, { UNSORRY_ATTEMPTS: '1', args: ['--write'] });
  expect(report.goals.map(({ outcome }) => outcome)).toEqual(['proved', 'open']);
  expect(Object.values(contents(project)).join()).not.toMatch(/marker/);
  expect(existsSync(marker)).toBe(false);
});

test('an agent’s edit is landed, and the user’s folder is not where it works', async () => {
  const project = scratch(FILES);
  const env = { UNSORRY_COMMAND: `touch stray; echo '${HEAD} by omega' > "$UNSORRY_FILE"; lean "$UNSORRY_FILE"` };
  expect((await runJson(project, flags('command'), { env })).outcomes).toEqual({ goal: 'proved' });
  expect(contents(project)).toEqual(FILES);
});

test('in a queue, an agent sees neither the operator’s files nor their other keys', async () => {
  const root = queueOf({ goal: FILES['Goal.lean'] });
  const isConfined = `test ! -e '${root}/README.md' && test -z "$OTHER_API_KEY"`;
  const env = { OTHER_API_KEY: KEY, UNSORRY_COMMAND: `lean "$UNSORRY_FILE" >&2 && ${isConfined} && echo omega` };
  expect((await runJson(root, flags('command'), { env })).outcomes).toEqual({ goal: 'proved' });
});
