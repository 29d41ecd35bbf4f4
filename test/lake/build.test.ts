import { existsSync, readdirSync, statSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { BrokenImport } from '../../src/lake/workspace.js';
import { toolchain, tools } from '../support/lean.js';
import { scratch } from '../support/scratch.js';
import { elaborate, fingerprint, open, sourcesOf } from './support.js';

test('a plain folder with odd names, links and a `module` file is built outside itself', async () => {
  const root = scratch({
    'my été/a.b.lean': '\uFEFFmodule\r\npublic def one := 1\r\n',
    'real/Two.lean': 'import «my été».«a.b»\ndef two := one + (include_str "digit").toNat!',
    'real/digit': '1',
    'Std.lean': 'import Std.Data.HashMap\nimport Alias.Two\n#eval two',
  });
  symlinkSync('real', join(root, 'Alias'));
  const before = fingerprint(root);
  const { workspace, onDisk } = open(root);
  const sources = await onDisk();
  expect(Object.fromEntries(await workspace.importGraph(sources))).toEqual({
    'Std.lean': ['real/Two.lean'],
    'real/Two.lean': ['my été/a.b.lean'],
    'my été/a.b.lean': [],
  });
  const file = await workspace.prepare(sources, 'Std.lean');
  expect(await elaborate(file)).toBe('2');
  expect(file.ownRoots).not.toContain('Std');
  expect((await workspace.prepare(sources, 'my été/a.b.lean')).module).toBe('«my été».«a.b»');
  expect(fingerprint(root)).toEqual(before);
});

describe('versions of one project', () => {
  const texts = {
    'A.lean': 'def a := 1',
    'B.lean': 'def b := 10',
    'C.lean': 'import A\nimport B\n#eval a + b',
    'D.lean': '-- the same imports\nimport A import B',
    'E.lean': 'import A',
  };
  const root = scratch();
  const { workspace, built, stateDir } = open(root);

  test('each module is built once, under concurrent calls and commands', async () => {
    const rival = open(root, { stateDir });
    const prepare = (one) => ['C.lean', 'D.lean'].map((path) => one.prepare(sourcesOf(texts), path));
    const files = await Promise.all([...prepare(workspace), ...prepare(rival.workspace)]);
    expect([...built.splice(0), ...rival.built].sort()).toEqual(['A', 'B']);
    expect(new Set(files.map(({ stamp, searchPath }) => `${stamp} ${searchPath}`)).size).toBe(1);
  });

  test('a changed import is built again, and a file prepared earlier still sees its own', async () => {
    const [base, proved] = [sourcesOf(texts), sourcesOf({ ...texts, 'B.lean': 'def b := 20' }, 'proved')];
    const [before, after] = [await workspace.prepare(base, 'C.lean'), await workspace.prepare(proved, 'C.lean')];
    expect(built.splice(0)).toEqual(['B']);
    expect(after.stamp).not.toBe(before.stamp);
    expect(await Promise.all([before, after].map(elaborate))).toEqual(['11', '21']);
    expect(await workspace.prepare(proved, 'E.lean')).toEqual(await workspace.prepare(base, 'E.lean'));
  });

  test("what has long been unused is removed, but for each module's two latest versions", async () => {
    await workspace.prepare(sourcesOf({ ...texts, 'B.lean': 'def b := 30' }), 'C.lean');
    const [importDirs, modules] = ['imports', 'modules'].map((name) => join(stateDir, 'build', name));
    for (const folder of [importDirs, modules]) {
      for (const path of readdirSync(folder).map((name) => join(folder, name))) {
        const longAgo = statSync(path).mtimeMs / 1000 - 86_400;
        utimesSync(path, longAgo, longAgo);
      }
    }
    const next = open(root, { stateDir });
    await next.workspace.prepare(sourcesOf({ ...texts, 'B.lean': 'def b := 20' }), 'C.lean');
    expect([readdirSync(importDirs).length, readdirSync(modules).length, next.built]).toEqual([1, 3, []]);
  });
});

test("a broken import gives Lean's error to every importer, from one compilation", async () => {
  const { workspace, built } = open(scratch());
  const sources = sourcesOf({
    'A.lean': 'example : True := sorry\ndef a : Nat := "no"',
    'B.lean': 'import A',
    'C.lean': 'import B',
  });
  for (const path of ['C.lean', 'B.lean']) {
    await expect(workspace.prepare(sources, path)).rejects.toThrow(/A.lean does not compile:\nA.lean:2:15: error/);
  }
  expect((await workspace.prepare(sources, 'A.lean')).module).toBe('A');
  expect(built).toEqual(['A']);
});

test.each([
  [{ 'A.lean': 'import B', 'B.lean': 'import C', 'C.lean': 'import B' }, /cycle: B.lean → C.lean → B.lean/],
  [{ 'A.lean': 'import A' }, /cycle/],
  [{ 'A.lean': 'import Mathlib' }, /A.lean: unknown module 'Mathlib'/],
  [{ 'A.lean': 'import «..».B', '../B.lean': '' }, /unknown module/],
])('%j cannot be prepared', async (texts, message) => {
  const prepared = open(scratch()).workspace.prepare(sourcesOf(texts), 'A.lean');
  await expect(prepared).rejects.toThrow(BrokenImport);
  await expect(prepared).rejects.toThrow(message);
});

test("own modules under the toolchain's roots hide none of it, and are seen by importers only", async () => {
  const { workspace } = open(scratch());
  const sources = sourcesOf({
    'Init/Data/Extra.lean': 'prelude\nimport Init.Prelude\ndef extra : Nat := 3',
    'Uses.lean': 'import Init.Data.Extra\n#eval [extra].length + extra',
  });
  const file = await workspace.prepare(sources, 'Uses.lean');
  expect(await elaborate({ ...file, untrusted: true })).toBe('4');
  expect((await workspace.prepare(sources, 'Init/Data/Extra.lean')).searchPath).toEqual([]);
});

test('untrusted sources, which need not be on disk, are compiled in the sandbox', async () => {
  const root = scratch({ key: 'secret' });
  const sources = sourcesOf({
    'Lib.lean': `def a := 5\n#eval IO.FS.writeFile "${root}/made" "" <|> pure ()
      #eval show IO Unit from do if ← System.FilePath.pathExists "${root}/key" then throw (IO.userError "seen")`,
    'Goal.lean': 'import Lib\n#eval a',
  });
  const file = await open(root, { untrusted: true }).workspace.prepare(sources, 'Goal.lean');
  expect([file.untrusted, await elaborate(file), existsSync(join(root, 'made'))]).toEqual([true, '5', false]);
});

test('a toolchain that the gate cannot run on is refused before anything is built', async () => {
  const old = { ...tools, toolchain: () => Promise.resolve({ ...toolchain, version: '4.19.0' }) };
  const prepared = open(scratch(), { tools: old }).workspace.prepare(sourcesOf({ 'A.lean': '' }), 'A.lean');
  await expect(prepared).rejects.toThrow(/Lean 4.19.0 is too old.*\n.*lean-toolchain/);
});
