import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, cpSync, openSync, readFileSync, rmSync, symlinkSync, writeFileSync, writeSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { transformFileSync } from '@swc/core';
import { Client, Connection } from '@temporalio/client';
import Database from 'libsql';
import { globSync } from 'tinyglobby';
import { findDevServer, openDevServer } from '../../src/tools/devServer.js';
import { eventually } from '../support/cli.js';
import { tools } from '../support/lean.js';
import { checkout, scratch, writeFiles } from '../support/scratch.js';

const servers = [];
afterEach(() => Promise.all(servers.splice(0).map((server) => server.close())));

async function open(stateDir, options = {}) {
  const server = await openDevServer({ stateDir, tools, searchAttributes: ['Goal'], ...options });
  servers.push(server);
  return server;
}

async function withClient({ address }, use) {
  const connection = await Connection.connect({ address });
  return use(new Client({ connection })).finally(() => connection.close());
}
const begin = (server, searchAttributes = { Goal: ['g'] }) =>
  withClient(server, ({ workflow }) => workflow.start('idle', { taskQueue: 'q', workflowId: 'w', searchAttributes }));
const status = (server) =>
  withClient(server, async ({ workflow }) => (await workflow.getHandle('w').describe()).status.name);

test('projects that start at once get a server each, and a second command attaches', async () => {
  const [one, other] = [join(scratch(), 'é ?#%'), scratch()];
  expect(await findDevServer(one)).toBeUndefined();
  const [first, second, third] = await Promise.all([open(one), open(one), open(other)]);
  expect([first.owned, second.owned, third.owned]).toEqual([true, false, true]);
  expect(second.address).toBe(first.address);
  expect(third.address).not.toBe(first.address);
  await second.close();
  await begin(await findDevServer(one));
  expect((await fetch(first.uiUrl)).status).toBe(200);
  await expect(status(third)).rejects.toThrow(/not found/);

  await first.close();
  expect(await findDevServer(one)).toBeUndefined();
  expect(await status(await open(one))).toBe('RUNNING');
});

/** A command in a process of its own, which opens a server and waits. */
function owner(stateDir) {
  const folder = scratch({ 'package.json': '{"type":"module"}' });
  for (const path of globSync(['tools/**/*.ts', 'core/errors.ts'], { cwd: join(checkout, 'src') })) {
    const { code } = transformFileSync(join(checkout, 'src', path), { jsc: { target: 'es2022' } });
    writeFiles(folder, { [path.replace(/ts$/, 'js')]: code });
  }
  symlinkSync(join(checkout, 'node_modules'), join(folder, 'node_modules'));
  const script = `import { findTools } from './tools/find.js'; import { openDevServer } from './tools/devServer.js';
    const tools = findTools({ env: process.env, sandbox: true, report() {} });
    console.log((await openDevServer({ stateDir: process.argv[1], tools, searchAttributes: ['Goal'] })).address);`;
  const args = ['--input-type=module', '-e', script, stateDir];
  return spawn(process.execPath, args, { cwd: folder, stdio: ['ignore', 'pipe', 'inherit'] });
}

test('the server dies with its owner on kill -9, and a command that was attached puts its own at that address', async () => {
  const [stateDir, copy] = [scratch(), scratch()];
  const command = owner(stateDir);
  await once(command.stdout, 'data');
  const attached = await open(stateDir);
  expect(attached.owned).toBe(false);
  await begin(attached);
  cpSync(stateDir, copy, { recursive: true });
  expect(await findDevServer(copy)).toBeUndefined();

  const socket = connect(Number(attached.address.split(':')[1]), '127.0.0.1').resume();
  await once(socket, 'connect');
  const dropped = new Promise((resolve) => socket.on('error', resolve).on('close', resolve));
  command.kill('SIGKILL');
  await Promise.all([once(command, 'exit'), dropped]);
  expect(await eventually(() => status(attached).catch(() => false))).toBe('RUNNING');
  await attached.close();
  expect(await findDevServer(stateDir)).toBeUndefined();
});

test('a server that is killed comes back at the same address, however often', async () => {
  const folder = scratch();
  const file = join(folder, 'temporal');
  writeFileSync(file, `#!/bin/sh\necho $$ > ${folder}/pid\nexec '${await tools.temporal()}' "$@"\n`, { mode: 0o755 });
  const server = await open(scratch(), { tools: { cache: folder, temporal: () => Promise.resolve(file) } });
  await begin(server);
  const pid = () => Number(readFileSync(join(folder, 'pid'), 'utf8'));
  // The later kills fall while it is starting.
  for (let kills = 0; kills < 4; kills++) {
    const killed = pid();
    process.kill(killed, 'SIGKILL');
    await eventually(() => ![0, killed].includes(pid()));
  }
  expect(await eventually(() => status(server).catch(() => false))).toBe('RUNNING');
  expect(server.failed.aborted).toBe(false);
});

test('a damaged database is set aside', async () => {
  const stateDir = scratch();
  const database = join(stateDir, 'temporal/temporal.db');
  const damages = [
    () => writeFiles(stateDir, { 'temporal/temporal.db': 'not a database'.repeat(100) }),
    () => {
      const sound = new Database(database);
      sound.exec('PRAGMA wal_checkpoint(TRUNCATE)');
      sound.close();
      const handle = openSync(database, 'r+');
      writeSync(handle, Buffer.alloc(20_000, 7), 0, 20_000, 40_960);
      closeSync(handle);
    },
    () => {
      rmSync(`${database}-wal`, { force: true });
      writeFileSync(database, '');
    },
  ];
  for (const damage of damages) {
    damage();
    const said = [];
    const server = await open(stateDir, { report: (line) => said.push(line) });
    await begin(server);
    await server.close();
    expect(said).toEqual([expect.stringMatching(/damaged.*no proof is lost/)]);
  }
});

test('a program that does not start gets its words and the remedy', async () => {
  const folder = scratch();
  const file = join(folder, 'broken');
  writeFileSync(file, '#!/bin/sh\necho unknown flag >&2; exit 1\n', { mode: 0o755 });
  const started = open(folder, { tools: { cache: folder, temporal: () => Promise.resolve(file) } });
  await expect(started).rejects.toThrow(/did not start: unknown flag\n.*TEMPORAL_ADDRESS/);
  expect(await findDevServer(folder)).toBeUndefined();
});
