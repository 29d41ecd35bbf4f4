import { once } from 'node:events';
import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { killTree, tether } from '../../src/tools/tether.js';
import { toolchain, tools } from '../support/lean.js';
import { scratch } from '../support/scratch.js';

const sandbox = await tools.sandbox();

function shell(script, { readable = [], writable = [], cwd = undefined, input = '' } = {}) {
  const command = { file: '/bin/bash', args: ['-c', script], cwd, env: { PATH: '/usr/bin:/bin' } };
  return tether(sandbox(command, { readable, writable }), { input });
}

test('Lean runs, with its input and output passed through', async () => {
  const file = join(toolchain.prefix, 'bin/lean');
  const command = { file, args: ['--stdin'], cwd: scratch(), env: tools.leanEnv(toolchain) };
  const confined = sandbox(command, { readable: [toolchain.prefix], writable: [] });
  expect((await tether(confined, { input: '#eval 6 * 7' })).stdout).toBe('42');
});

test('only the listed folders are seen, and only the writable ones change', async () => {
  const home = scratch({ key: 'secret', 'my lib/a': 'shown', 'my lib/out/.keep': '' });
  const script = `cat key; cat 'my lib/a'; echo x > 'my lib/a'; echo x > key; echo x > new; echo made > 'my lib/out/b'`;
  const confinement = { readable: [join(home, 'my lib'), join(home, 'absent')], writable: [join(home, 'my lib/out')] };
  expect((await shell(script, { cwd: home, ...confinement })).stdout).toBe('shown');
  const read = (path) => readFileSync(join(home, path), 'utf8');
  expect(['key', 'my lib/a', 'my lib/out/b'].map(read)).toEqual(['secret', 'shown', 'made\n']);
  expect(existsSync(join(home, 'new'))).toBe(false);
});

test('a folder that is listed by a link is seen under both names', async () => {
  const [real, link] = [scratch({ a: 'x' }), join(scratch(), 'link')];
  symlinkSync(real, link);
  expect((await shell(`cat ${link}/a ${real}/a`, { readable: [link] })).stdout).toBe('xx');
});

test('of a prefix that is a whole environment, only the toolchain is seen', async () => {
  const prefix = scratch({ 'bin/lean': 'lean ', 'lib/a': 'lib', '.condarc': 'secret', 'conda-meta/state': 'secret' });
  const script = 'cat bin/lean lib/a .condarc conda-meta/state';
  expect((await shell(script, { cwd: prefix, readable: [prefix] })).stdout).toBe('lean lib');
});

test('a server on this machine is out of reach', async () => {
  const server = createServer((socket) => socket.end()).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const script = `: < /dev/tcp/127.0.0.1/${server.address().port}`;
  const outside = await tether({ file: '/bin/bash', args: ['-c', script], env: {} });
  const inside = await shell(script);
  server.close();
  expect([outside.failed, inside.failed]).toEqual([false, true]);
});

test('what it started ends with the tether', async () => {
  const child = shell('sleep 1000 & echo up; wait');
  await once(child.stdout, 'data');
  killTree(child);
  // The result waits for every holder of the output pipe.
  expect((await child).signal).toBe('SIGKILL');
});
