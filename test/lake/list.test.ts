import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { UsageError } from '../../src/core/errors.js';
import { listFolder } from '../../src/lake/list.js';
import { findProjects } from '../../src/lake/projects.js';
import { findRoot } from '../../src/lake/root.js';
import { scratch } from '../support/scratch.js';

const empty = (paths) => Object.fromEntries(paths.map((path) => [path, '']));

test("lists the project's own sources, each once", async () => {
  const own = ['A.lean', 'my folder/été 1.lean', 'z/B.lean'];
  const others = ['lakefile.lean', '.lake/packages/d/D.lean', '.git/E.lean', 'node_modules/x/F.lean', '._A.lean'];
  const root = scratch(empty([...own, ...others, 'dep/lakefile.toml', 'dep/G.lean', '.unsorry/H.lean', 'notes.md']));
  const outside = scratch(empty(['C.lean']));
  const links = { a: 'z', 'Alias.lean': 'A.lean', 'z/up': '..', 'Gone.lean': 'nowhere', loop: 'loop', top: '/' };
  for (const [path, target] of Object.entries({
    ...links,
    shared: outside,
    d: '.lake/packages/d',
    state: '.unsorry',
  })) {
    symlinkSync(target, join(root, path));
  }
  expect(await listFolder(root)).toEqual({ sources: [...own, 'shared/C.lean'].sort(), projects: ['dep'] });
});

test('refuses more files than the limit', async () => {
  const root = scratch(empty(['A.lean', 'B.lean', 'c/C.lean']));
  expect((await listFolder(root, 3)).sources).toHaveLength(3);
  await expect(listFolder(root, 2)).rejects.toThrow(/more than 2 Lean files/);
});

test('the root is the nearest Lake project, or else the folder', async () => {
  const top = scratch(empty(['p/lakefile.toml', 'p/A/B.lean', 'p/in/lakefile.lean', 'plain/C.lean', 'notes.md']));
  symlinkSync('p/A', join(top, 'link'));
  const roots = { 'p/A/B.lean': 'p', 'p/A': 'p', 'p/in': 'p/in', link: 'p', 'plain/C.lean': 'plain', plain: 'plain' };
  for (const [path, root] of Object.entries(roots)) expect(await findRoot(join(top, path))).toBe(join(top, root));
  await expect(findRoot(join(top, 'absent.lean'))).rejects.toThrow(/does not exist/);
  await expect(findRoot(join(top, 'notes.md'))).rejects.toThrow(UsageError);
});

test("a folder's projects are found, each before those that it requires, without Lake's checkouts", async () => {
  const project = (folder) => [`${folder}/lakefile.toml`, `${folder}/A.lean`];
  const folders = ['a', 'z', 'z/examples/demo', 'z/deps/git', 'queue', 'queue/inner'];
  const manifest = { packagesDir: 'deps', packages: [{ name: 'a', dir: '../a' }, { name: 'git' }] };
  const top = scratch({
    ...empty([...folders.flatMap(project), 'bare/lakefile.toml']),
    'z/lake-manifest.json': JSON.stringify(manifest),
  });
  const find = (path) => findProjects(join(top, path), (root) => root.endsWith('/queue'));
  const expected = {
    '.': ['z', 'a', 'queue', 'z/examples/demo'],
    z: ['z', 'z/examples/demo'],
    'z/examples': ['z/examples/demo'],
    'z/A.lean': ['z/A.lean'],
    queue: ['queue'],
    bare: ['bare'],
  };
  for (const [path, found] of Object.entries(expected))
    expect(await find(path)).toEqual(found.map((one) => join(top, one)));
});
