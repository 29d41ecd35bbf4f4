import { readdirSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { tryLock } from '../../src/tools/lock.js';
import { eventually } from '../support/cli.js';
import { scratch, writeFiles } from '../support/scratch.js';
import { testStore } from '../support/store.js';

const put = (store, files) =>
  store.write('Change', async (draft) => {
    for (const [path, text] of Object.entries(files)) {
      if (text === undefined) draft.remove(path);
      else draft.write(path, text);
    }
  });

async function changes(repo, from, to, wanted = () => true) {
  const found = {};
  for await (const { path, text } of repo.changes(from, to, wanted)) found[path] = text;
  return found;
}

test('reads more folders at once than it caches', async () => {
  const store = await testStore(scratch());
  const files = Object.fromEntries(Array.from({ length: 400 }, (_, index) => [`${index}/in/file`, `${index}`]));
  await put(store, files);
  const tree = await store.head();
  expect(await Promise.all(Object.keys(files).map((path) => tree.read(path)))).toEqual(Object.values(files));
  expect(await tree.list('')).toEqual(Object.keys(files).sort());
});

test('keeps any path and any text exactly, and reports what differs', async () => {
  const store = await testStore(join(scratch(), 'my état'));
  const files = {
    '-rf': '',
    'a b/é "q" \\.lean': '\uFEFFone\r\ntwo\r\n',
    'a b/line\nbreak': 'x'.repeat(300_000),
    'a b.txt': 'sorts between',
    ':(top)*': '𝔸',
    '.gitattributes': '* text eol=lf',
  };
  await put(store, files);
  const first = await store.repo.head();
  const tree = await store.head();
  for (const [path, text] of Object.entries(files)) expect(await tree.read(path)).toBe(text);
  expect(await tree.list('')).toEqual(Object.keys(files).sort());
  expect(await tree.list('a b', 'li')).toEqual(['a b/line\nbreak']);
  expect([await tree.read('a b'), await tree.read('a b/'), await tree.list('-rf')]).toEqual([undefined, undefined, []]);
  expect(await changes(store.repo, undefined, first)).toEqual(files);

  await put(store, { '-rf': undefined, '-rf/now a folder': '1', 'a b.txt': 'new', unwanted: '' });
  expect(await changes(store.repo, first, await store.repo.head(), (path) => path !== 'unwanted')).toStrictEqual({
    '-rf': undefined,
    '-rf/now a folder': '1',
    'a b.txt': 'new',
  });
  expect(await tree.read('a b.txt')).toBe('sorts between');
});

test('a draft reads its own writes, and refuses a path that leaves the repository', async () => {
  const store = await testStore(scratch());
  await put(store, { 'd/a': '1', 'd/b': '2' });
  const draft = store.repo.draft(await store.repo.head());
  draft.remove('d/a');
  draft.write('d/c', '3');
  expect([await draft.list('d'), await draft.read('d/a'), await draft.read('d/c')]).toEqual([
    ['d/b', 'd/c'],
    undefined,
    '3',
  ]);
  for (const path of ['../x', '/x', 'a//b', '.git/config', '']) expect(() => draft.write(path, '')).toThrow(RangeError);
});

test('tells which files on disk differ from a commit, byte for byte', async () => {
  const store = await testStore(scratch());
  const files = { 'a/same': '1', 'a/edited': '2', 'a/é gone': '3', ends: 'x\n' };
  await put(store, Object.fromEntries(Object.entries(files).map(([path, text]) => [`copy/${path}`, text])));
  const root = scratch({ ...files, ends: 'x\r\n', '.gitattributes': '* text', '.gitignore': '*' });
  const tree = await store.head();
  expect([await tree.changedOnDisk('copy', root), await tree.changedOnDisk('none', root)]).toEqual([
    ['ends'],
    undefined,
  ]);
  writeFiles(root, { 'a/same': '1', 'a/edited': '4', 'a/new': '' });
  rmSync(join(root, 'a/é gone'));
  expect((await tree.changedOnDisk('copy', root)).sort()).toEqual(['a/edited', 'a/new', 'a/é gone', 'ends']);
});

test('a draft that changes nothing makes no commit', async () => {
  const store = await testStore(scratch());
  await put(store, { a: '1' });
  const draft = store.repo.draft(await store.repo.head());
  draft.write('a', '1');
  draft.remove('absent');
  expect(await store.repo.commit(draft, 'Nothing')).toEqual({ kind: 'unchanged' });
});

test('of writers on one base, exactly one commits, even when they make the same change', async () => {
  const stateDir = scratch();
  const stores = await Promise.all([1, 2, 3].map(() => testStore(stateDir)));
  for (const round of [1, 2, 3]) {
    const base = await stores[0].repo.head();
    const outcomes = await Promise.all(
      stores.map(({ repo }, index) => {
        const draft = repo.draft(base);
        draft.write(`${round}/${index % round}`, '');
        return repo.commit(draft, 'Race');
      }),
    );
    expect(outcomes.map((outcome) => outcome.kind).sort()).toEqual(['committed', 'raced', 'raced']);
    expect(await (await stores[1].head()).list('')).toHaveLength(round);
  }
});

test('a stalled writer keeps its lock, and a killed one holds nobody up', async () => {
  const stateDir = scratch();
  const store = await testStore(stateDir);
  const lock = join(stateDir, 'repo.lock');
  const release = tryLock(lock);
  // What release 0.1.0 left when it was killed, and a lock that has been held for years.
  writeFileSync(join(stateDir, 'repo/refs/heads/main.lock'), '');
  utimesSync(lock, new Date(0), new Date(0));
  const writing = put(store, { a: '1' });
  await eventually(() => readdirSync(join(stateDir, 'repo/objects/pack')).some((name) => name.endsWith('.idx')));
  expect([await store.repo.head(), tryLock(lock)]).toEqual([undefined, undefined]);
  release();
  await writing;
  expect(await (await store.head()).read('a')).toBe('1');
});

test('agrees with a plain map over many commits, and stays compact', async () => {
  const stateDir = scratch();
  const store = await testStore(stateDir);
  const path = fc.tuple(fc.constantFrom('', 'a/', 'a-/', 'a/é/', '𝔸/'), fc.constantFrom('a.x', 'a0', 'ｚ', '𝔸.y'));
  const edits = fc.array(fc.tuple(path, fc.option(fc.string(), { nil: undefined })), { minLength: 1 });
  const model = {};
  for (const sample of fc.sample(edits, { seed: 1, numRuns: 60 })) {
    const files = Object.fromEntries(sample.map(([parts, text]) => [parts.join(''), text]));
    await put(store, files);
    Object.assign(model, files);
    const tree = await store.head();
    for (const [name, text] of Object.entries(model)) expect(await tree.read(name)).toBe(text);
  }
  await store.repo.close();
  expect(readdirSync(join(stateDir, 'repo/objects/pack')).filter((name) => name.endsWith('.pack')).length).toBeLessThan(
    40,
  );
});
