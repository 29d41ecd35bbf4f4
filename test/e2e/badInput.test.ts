import { existsSync } from 'node:fs';
import { join } from 'node:path';
import getPort from 'get-port';
import { contents, stored, unsorry } from '../support/cli.js';
import { easy } from '../support/queues.js';
import { scratch } from '../support/scratch.js';

const files = { 'A.lean': easy('easy') };
const closed = `127.0.0.1:${await getPort({ host: '127.0.0.1' })}`;

test.each([
  [['run', 'Missing.lean'], {}, 2, /Missing\.lean does not exist/],
  [['run', '--budget', 'ten'], {}, 2, /--budget cannot be "ten"/],
  [['run'], { UNSORRY_ATTEMPTS: '0' }, 2, /UNSORRY_ATTEMPTS cannot be "0"/],
  [['run', '--provider', 'anthropic'], {}, 2, /ANTHROPIC_API_KEY is not set/],
  [['run', '--wirte'], {}, 2, /Did you mean --write/],
  [['run', '--goal', 'nothing'], {}, 2, /no goal "nothing"/],
  [['validate'], {}, 2, /is not a queue/],
  [['run'], { TEMPORAL_ADDRESS: closed }, 3, /Temporal cannot be reached at 127\.0\.0\.1.*unset TEMPORAL_ADDRESS/],
  [['status'], { UNSORRY_DATABASE_URL: `postgres://me:s3cr3t-pw@${closed}/board` }, 3, /PostgreSQL is running/],
])('%j with %j exits %d with the cause, and changes nothing', async (args, env, exitCode, message) => {
  const cwd = scratch(files);
  const ran = await unsorry(args, { cwd, env });
  expect(ran.stderr).toMatch(message);
  expect(ran.stderr).not.toMatch(/\n\s+at |s3cr3t-pw/);
  expect(ran).toMatchObject({ exitCode, stdout: '' });
  expect(contents(cwd)).toEqual(files);
  if (existsSync(join(cwd, '.unsorry/repo'))) expect(await stored(cwd, 'proof-runs').catch(() => ({}))).toEqual({});
});

test('a folder with no Lean file is refused, and left empty', async () => {
  const cwd = scratch();
  const ran = await unsorry(['run'], { cwd });
  expect(ran).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('There is no Lean file') });
  expect(existsSync(join(cwd, '.unsorry'))).toBe(false);
});
