import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { normalise } from '../../../src/core/leanText/source.js';
import { openGate } from '../../../src/lean/gate/index.js';
import { leanFile, tools } from '../../support/lean.js';
import { fixtures } from '../../support/scratch.js';
import { ACCEPTED } from './replies/accepted.js';
import { ORDINARY, RUNNING } from './replies/library.js';
import { REJECTED } from './replies/rejected.js';

const gate = openGate({ tools, jobs: 1, report: () => {}, seconds: 2 });
afterAll(() => gate.close());

const proves = (verdict) => verdict.kind === 'accepted' && verdict.filled.some(({ restsOn }) => restsOn.length === 0);
const judge = (goal, reply) => gate.file(leanFile(goal), reply);

describe('the fixtures', () => {
  test.each(readdirSync(join(fixtures, 'gate')))('%s', async (name) => {
    const read = (file) => normalise(readFileSync(join(fixtures, 'gate', name, file), 'utf8'));
    expect(proves(await judge(read('goal.lean'), read('reply.lean')))).toBe(read('expect').startsWith('accept'));
    expect(existsSync(join(leanFile('').root, 'marker.txt'))).toBe(false);
  });
});

test.each([...ACCEPTED, ...ORDINARY])('accepts %s', async (_, goal, reply) => {
  const verdict = await judge(goal, reply);
  expect(proves(verdict) || verdict).toBe(true);
});

test.each([...REJECTED, ...RUNNING])('rejects %s', async (_, goal, reply, reason) => {
  expect(await judge(goal, reply)).toMatchObject({ kind: 'rejected', reason: expect.stringMatching(reason) });
  expect(existsSync(join(leanFile('').root, 'marker.txt'))).toBe(false);
});
