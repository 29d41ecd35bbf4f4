import { chownSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import pg from 'pg';
import { openBoard } from '../../src/board/database/open.js';
import { bindBoard } from '../../src/project/identity.js';
import { startPostgres } from '../support/postgres.js';
import { scratch } from '../support/scratch.js';

const folder = mkdtempSync(join(tmpdir(), 'unsorry-tls-'));
const [authority, other] = ['private authority.pem', 'other.pem'].map((name) => join(folder, name));
let postgres;
let url;

beforeAll(async () => {
  const certificate = (name, file, ...more) => {
    const key = ['-newkey', 'rsa:2048', '-nodes', '-keyout', `${name}.key`];
    return execa('openssl', ['req', '-x509', ...key, '-subj', `/CN=${name}`, '-out', file, ...more], { cwd: folder });
  };
  await Promise.all([certificate('authority', authority), certificate('other', other)]);
  const signed = ['-CA', authority, '-CAkey', 'authority.key', '-addext', 'subjectAltName=IP:127.0.0.1'];
  await certificate('server', 'server.pem', ...signed);
  if (process.getuid() === 0) for (const path of [folder, join(folder, 'server.key')]) chownSync(path, 65534, 65534);
  postgres = await startPostgres();
  url = await postgres.database();
  const client = new pg.Client(url);
  await client.connect();
  const settings = { ssl: 'on', ssl_cert_file: `${folder}/server.pem`, ssl_key_file: `${folder}/server.key` };
  for (const [name, value] of Object.entries(settings)) await client.query(`alter system set ${name} = '${value}'`);
  await client.end();
  await postgres.halt();
  await postgres.start();
});
afterAll(async () => {
  await postgres.stop();
  rmSync(folder, { recursive: true });
});

async function isEncrypted(databaseUrl, env = {}) {
  const board = await openBoard({ databaseUrl, env });
  const own = board.selectFrom('pg_stat_ssl').where('pid', '=', (row) => row.fn('pg_backend_pid'));
  return (
    await own
      .select('ssl')
      .executeTakeFirst()
      .finally(() => board.destroy())
  ).ssl;
}

test('a private authority is trusted when the address or the environment names it', async () => {
  expect(await isEncrypted(`${url}?sslmode=verify-full&sslrootcert=${authority}`)).toBe(true);
  expect(await isEncrypted(`${url}?sslmode=require`, { PGSSLROOTCERT: authority })).toBe(true);
  expect(await isEncrypted(url, { PGSSLMODE: 'verify-full', PGSSLROOTCERT: authority })).toBe(true);
  expect(await isEncrypted(url, { PGSSLROOTCERT: authority })).toBe(false);
});

test('verify-ca checks the authority, and verify-full the name too', async () => {
  const unlisted = url.replace('127.0.0.1', 'localhost');
  expect(await isEncrypted(`${unlisted}?sslmode=verify-ca&sslrootcert=${authority}`)).toBe(true);
  await expect(isEncrypted(`${unlisted}?sslrootcert=${authority}`)).rejects.toThrow(/Use a host name/);
  await expect(isEncrypted(`${unlisted}?sslmode=verify-ca&sslrootcert=${other}`)).rejects.toThrow(/not trusted here/);
});

test.each([
  ['sslmode=require', /not trusted here\. Add sslrootcert=FILE/],
  ['sslmode=verify-full&sslrootcert=system', /not trusted here/],
  ['sslrootcert=/absent.pem', /sslrootcert cannot be read/],
])('%s is refused with its remedy', async (query, remedy) => {
  await expect(isEncrypted(`${url}?${query}`)).rejects.toThrow(remedy);
});

test('a shared board follows its project to another folder, and refuses a copy', async () => {
  const board = await openBoard({ databaseUrl: url });
  const [first, second] = [0, 1].map(() => scratch({ '.unsorry/mark': 'same' }));
  const bind = (root) => bindBoard(board, { kind: 'folder', root }, join(root, '.unsorry'));
  await bind(first);
  await expect(bind(second)).rejects.toThrow(/belongs to the folder/);
  rmSync(first, { recursive: true });
  await expect(bind(second).finally(() => board.destroy())).resolves.toBeUndefined();
});
