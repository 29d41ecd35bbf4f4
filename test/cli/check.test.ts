import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { check } from '../../src/cli/commands/check.js';
import { UsageError } from '../../src/core/errors.js';
import { tools } from '../support/lean.js';
import { scratch } from '../support/scratch.js';

const run = (folder, goal, options = {}) =>
  check(join(folder, goal), join(folder, 'reply.txt'), options, { tools, report: () => {} });

const GOAL = 'theorem a : True := sorry\ntheorem N.b : True := sorry\ntheorem c : True := sorry\n';
const REPLY = 'theorem a : True := sorry\ntheorem N.b : True := trivial\ntheorem c : True := a\n';

test.each([
  [undefined, 0, /Proved: N\.b\nConditional: c/],
  ['b', 0, /^Proved: N\.b$/],
  ['_root_.N.«b»', 0, /^Proved: N\.b$/],
  ['_root_.b', 1, /no open declaration named/],
  ['c', 1, /rests on .*: a/],
  ['a', 1, /still open/],
])('with the declaration %s, exits %d', async (declaration, exitCode, message) => {
  const folder = scratch({ 'my goal.lean': GOAL, 'reply.txt': `\uFEFF${REPLY.replaceAll('\n', '\r\n')}` });
  expect(await run(folder, 'my goal.lean', { declaration })).toEqual({
    exitCode,
    message: expect.stringMatching(message),
  });
});

test('uses the imports and options of the Lake project, and leaves no file in it', async () => {
  const folder = scratch({
    'lakefile.toml': 'name = "p"\n[leanOptions]\nautoImplicit = false\n[[lean_lib]]\nname = "P"\n',
    'P/Base.lean': 'def two := 2',
    'P/Goal.lean': 'import P.Base\ntheorem goal : two = 2 := sorry',
    'reply.txt': 'import P.Base\ntheorem aux : n = n := rfl\ntheorem goal : two = 2 := rfl',
  });
  const before = readdirSync(folder, { recursive: true });
  expect(await run(folder, 'P/Goal.lean')).toEqual({
    exitCode: 1,
    message: expect.stringMatching(/2:14: Unknown identifier `n`/),
  });
  expect(readdirSync(folder, { recursive: true })).toEqual(before);
});

test('the goal’s own code runs in the sandbox', async () => {
  const goal = '#eval IO.FS.writeFile "marker.txt" ""\ntheorem goal : True := sorry';
  const folder = scratch({ 'goal.lean': goal, 'reply.txt': goal.replace('sorry', 'trivial') });
  expect((await run(folder, 'goal.lean')).exitCode).toBe(0);
  expect(readdirSync(folder)).toEqual(['goal.lean', 'reply.txt']);
});

test('a name that fits two declarations is a usage error', async () => {
  const folder = scratch({
    'goal.lean': `${GOAL}theorem M.b : True := sorry`,
    'reply.txt': `${REPLY}theorem M.b : True := sorry`,
  });
  await expect(run(folder, 'goal.lean', { declaration: 'b' })).rejects.toThrow('N.b or M.b');
});

test('a file that is not there is a usage error', async () => {
  await expect(run(scratch({ 'reply.txt': '' }), 'goal.lean')).rejects.toThrow(UsageError);
});
