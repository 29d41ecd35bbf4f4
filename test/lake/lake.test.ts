import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { UsageError } from '../../src/core/errors.js';
import { Scanner } from '../../src/lake/stamps.js';
import { UserBuild } from '../../src/lake/userBuild.js';
import { BrokenImport } from '../../src/lake/workspace.js';
import { tools } from '../support/lean.js';
import { scratch, writeFiles } from '../support/scratch.js';
import { elaborate, fingerprint, lake, noProcess, open, sourcesOf } from './support.js';

describe('a lakefile.lean', () => {
  const root = scratch({
    depth: '77',
    'lakefile.lean': `import Lake
open Lake DSL
package «my-p» where
  srcDir := "src"
  leanOptions := #[⟨\`pp.proofs, true⟩, ⟨\`pp.proofs.withType, false⟩, ⟨\`weak.note, "a.b = c"⟩]
require "leanprover-community" / "mathlib"
lean_lib Core where
  leanOptions := #[⟨\`pp.proofs, false⟩, ⟨\`warningAsError, true⟩]
  moreLeanArgs := #["-DmaxRecDepth=" ++ include_str "depth", "-D", "pp.all=true"]
lean_lib Tests where
  srcDir := "test"
  globs := #[.submodules \`Check]
lean_exe tool where root := \`Cli.Main`,
    'src/Core/A.lean': 'theorem a : 1 = 1 := sorry',
    'src/test/Check/B.lean': 'import Core.A\nexample := a',
    'src/Cli/Main.lean': '',
    'scripts/Loose.lean': 'import Mathlib.Tactic',
    'scripts/Typo.lean': 'import Core.Absent',
  });
  const before = fingerprint(root);
  const { workspace, onDisk, stateDir } = open(root);
  const common = { 'pp.proofs': true, 'pp.proofs.withType': false, 'weak.note': 'a.b = c' };

  test("gives each file its target's name and options", async () => {
    const sources = await onDisk();
    const paths = ['src/Core/A.lean', 'src/test/Check/B.lean', 'src/Cli/Main.lean'];
    const files = await Promise.all(paths.map((path) => workspace.prepare(sources, path)));
    expect(files.map(({ module, options }) => [module, options])).toEqual([
      ['Core.A', { ...common, 'pp.proofs': false, warningAsError: true, maxRecDepth: '77', 'pp.all': 'true' }],
      ['Check.B', common],
      ['Cli.Main', common],
    ]);
    expect(await elaborate(files[1])).toBe('');
  });

  test('a dependency that is not fetched matters only to its importers, and is left so', async () => {
    const loose = workspace.prepare(await onDisk(), 'scripts/Loose.lean');
    await expect(loose).rejects.toThrow(UsageError);
    await expect(loose).rejects.toThrow(/not been fetched as the manifest has them: mathlib. Run `lake exe cache get`/);
    await expect(workspace.prepare(await onDisk(), 'scripts/Typo.lean')).rejects.toThrow(BrokenImport);
    expect(fingerprint(root)).toEqual(before);
  });

  test('is not given to Lake again by the next command, nor for a proof that is not on disk', async () => {
    const next = open(root, { stateDir, tools: noProcess }).workspace;
    expect((await next.prepare(await onDisk(), 'src/test/Check/B.lean')).options).toEqual(common);
    const added = await next.prepare(await onDisk({ 'src/test/Check/New.lean': '' }), 'src/test/Check/New.lean');
    expect(added.module).toBe('Check.New');
  });
});

describe('a project with dependencies', () => {
  const both = scratch({
    'dep/lakefile.toml': 'name = "dep"\n[[lean_lib]]\nname = "Dep"\nsrcDir = "src"\nglobs = ["Dep.+"]',
    'dep/src/Dep/D.lean': 'module\npublic def d := 1',
    'p/lakefile.toml': `name = "p"\ndefaultTargets = ["P"]\nleanOptions = { autoImplicit = false, weak.note = "x" }
      [[require]]\nname = "dep"\npath = "../dep"\n[[lean_lib]]\nname = "P"\nglobs = ["P.+"]`,
    'p/P/A.lean': 'module\r\npublic import Dep.D\r\npublic def a := d + 10 -- é\r\n',
    'p/P/B.lean': 'import P.A\ndef b := a + 100',
    'p/Top.lean': 'import P.B\n#eval b',
  });
  const root = join(both, 'p');
  const first = open(root);

  const unbuilt =
    /imports Dep.D, which the dependency dep has not built with Lean [\d.]+, or has changed since. Run `lake build Dep.D`/;
  /** What the top file prints, or why it cannot be prepared. Either way the user's folders stay as they are. */
  async function top({ workspace, onDisk } = first, changes = {}) {
    const before = fingerprint(both);
    const result = await workspace.prepare(await onDisk(changes), 'Top.lean').then(elaborate, (error) => error);
    expect(fingerprint(both)).toEqual(before);
    return result;
  }

  test("an unbuilt one gets the remedy; once it is built, the user's build is used where it lies", async () => {
    expect(await top()).toEqual(
      expect.objectContaining({ name: 'UsageError', message: expect.stringMatching(unbuilt) }),
    );
    lake(root, 'build');
    expect([await top(), first.built]).toEqual(['111', []]);
    const next = open(root, { stateDir: first.stateDir, tools: noProcess });
    expect((await next.workspace.prepare(await next.onDisk(), 'Top.lean')).searchPath).toEqual(
      ['dep', 'p'].map((name) => join(both, name, '.lake/build/lib/lean')),
    );
  });

  test('only what differs from that build is compiled', async () => {
    expect(await top(first, { 'P/B.lean': 'import P.A\ndef b := a + 200' })).toBe('211');
    expect(first.built.splice(0)).toEqual(['P.B']);
    expect(await top(first, { 'P/A.lean': 'import Dep.D\ndef a := d + 20' })).toBe('121');
    expect(first.built.splice(0)).toEqual(['P.A', 'P.B']);
  });

  test('a file that was edited when Lake was asked is taken from the build once the edit is undone', async () => {
    const second = open(root);
    writeFiles(root, { 'P/B.lean': 'import P.A\ndef b := a + 300' });
    expect(await top(second)).toBe('311');
    writeFiles(root, { 'P/B.lean': 'import P.A\ndef b := a + 100' });
    expect([await top(second), second.built]).toEqual(['111', ['P.B']]);
  });

  test("a module from Mathlib's cache, whose trace holds nothing but a hash, is used", async () => {
    for (const module of ['dep/.lake/build/lib/lean/Dep/D', 'p/.lake/build/lib/lean/P/A']) {
      const { schemaVersion, depHash } = JSON.parse(readFileSync(join(both, `${module}.trace`), 'utf8'));
      writeFiles(both, { [`${module}.trace`]: JSON.stringify({ schemaVersion, depHash }) });
    }
    expect([await top(), first.built]).toEqual(['111', []]);
  });

  test('one that was edited is refused until it is rebuilt, and then its importers are compiled', async () => {
    const stamp = await first.workspace.configurationStamp();
    writeFiles(both, { 'dep/src/Dep/D.lean': 'module\npublic def d := 2' });
    expect(await first.workspace.configurationStamp()).not.toBe(stamp);
    expect((await top()).message).toMatch(unbuilt);
    lake(root, 'build', 'Dep.D');
    // `P.A` is a `module` file, which Lake knows not to depend on the body of `d`.
    expect([await top(), first.built]).toEqual(['112', ['P.B']]);
  });
});

test("modules that are only in Lake's artifact cache are used, and nothing is added to it", async () => {
  const root = scratch({
    'lakefile.toml':
      'name = "p"\nenableArtifactCache = true\n[[require]]\nname = "d"\npath = "d"\n[[lean_lib]]\nname = "P"',
    'd/lakefile.toml': 'name = "d"\n[[lean_lib]]\nname = "D"',
    'd/D.lean': 'def d := 1',
    'P.lean': 'import D\ndef p := d + 1',
    'Top.lean': 'import P\n#eval p',
  });
  lake(root, 'build', 'P');
  for (const folder of ['.lake/build', 'd/.lake/build']) rmSync(join(root, folder), { recursive: true });
  lake(root, 'build', 'P');
  expect(existsSync(join(root, 'd/.lake/build/lib/lean/D.olean'))).toBe(false);
  // Restoring an artifact adds a hard link to it, which changes its `ctime`.
  const files = () =>
    fingerprint(root).map(([path, changed]) => (/artifacts\/|\.ilean$/.test(path) ? path : [path, changed]));
  const before = files();
  const { workspace, onDisk, built } = open(root, { tools: { ...tools, lakeCaches: () => [] } });
  const file = await workspace.prepare(await onDisk(), 'Top.lean');
  expect([await elaborate({ ...file, untrusted: true }), built, files()]).toEqual(['2', [], before]);
});

describe('a git dependency', () => {
  const manifest = (rev) =>
    JSON.stringify({
      packagesDir: 'deps',
      packages: [{ type: 'git', name: '«my-dep»', subDir: 'sub', url: 'unused', rev }],
    });
  const root = scratch({
    'lakefile.toml':
      'name = "p"\n[[require]]\nname = "my-dep"\ngit = "unused"\n[[lean_lib]]\nname = "Mine"\nroots = ["Shared.Mine"]',
    'lake-manifest.json': manifest('1111'),
    'deps/my-dep/.git/HEAD': '1111\n',
    'deps/my-dep/sub/lakefile.toml': 'name = "d"\nbuildDir = "out"\n[[lean_lib]]\nname = "Shared"',
    'deps/my-dep/sub/Shared.lean': 'def theirs := 1',
    'Shared/Mine.lean': 'def mine := 2',
    'Top.lean': 'import Shared\nimport Shared.Mine\n#eval theirs + mine',
  });
  const { workspace, onDisk } = open(root);
  const prepare = async () => workspace.prepare(await onDisk(), 'Top.lean');

  test("is found through the manifest, and may share the project's root", async () => {
    lake(join(root, 'deps/my-dep/sub'), 'build', 'Shared');
    expect(await elaborate(await prepare())).toBe('3');
  });

  test('that lacked a file which no stamp covers is accepted once that is back', async () => {
    const [c, aside] = ['out/ir/Shared.c', 'aside'].map((path) => join(root, 'deps/my-dep/sub', path));
    const fresh = open(root);
    const prepareAfresh = async () => fresh.workspace.prepare(await onDisk(), 'Top.lean');
    renameSync(c, aside);
    await expect(prepareAfresh()).rejects.toThrow(/has not built/);
    renameSync(aside, c);
    expect((await prepareAfresh()).module).toBe('Top');
  });

  test.each([
    ['has been edited', { 'deps/my-dep/sub/Shared.lean': 'def theirs := 5' }, /or has changed since/],
    [
      'is not at the pinned commit',
      { 'lake-manifest.json': manifest('2222') },
      /not been fetched as the manifest has them/,
    ],
  ])('that %s is refused, and left as it is', async (_, files, message) => {
    writeFiles(root, files);
    const before = fingerprint(root);
    await expect(prepare()).rejects.toThrow(message);
    expect(fingerprint(root)).toEqual(before);
  });
});

test("a precompiled dependency's native code is loaded", async () => {
  const root = scratch({
    'lakefile.toml': 'name = "p"\n[[require]]\nname = "d"\npath = "d"\n[[lean_lib]]\nname = "P"',
    'd/lakefile.toml': 'name = "d"\nprecompileModules = true\n[[lean_lib]]\nname = "D"',
    'd/D.lean': '@[export d_next] def impl (n : Nat) := n + 1\n@[extern "d_next"] opaque next : Nat → Nat',
    'P.lean': 'import D\n#eval next 1',
  });
  lake(root, 'build', 'P');
  const { workspace, onDisk } = open(root);
  expect(await elaborate(await workspace.prepare(await onDisk(), 'P.lean'))).toBe('2');
});

test.each([
  [{ 'lakefile.toml': 'name = ' }, /Lake cannot load .*lakefile.toml:\n.*error[^]*Mend it/],
  [{ 'lakefile.toml': 'name = "p"', 'lake-manifest.json': '<<<<<<<' }, /lake-manifest.json is not.*lake update/],
])('%j gets the remedy', async (files, message) => {
  const prepared = open(scratch(files)).workspace.prepare(sourcesOf({ 'A.lean': '' }), 'A.lean');
  await expect(prepared).rejects.toThrow(UsageError);
  await expect(prepared).rejects.toThrow(message);
});

describe('an untrusted configuration', () => {
  const prepare = (root) => open(root, { untrusted: true }).workspace.prepare(sourcesOf({ 'A.lean': '' }), 'A.lean');

  test('is evaluated in the sandbox', async () => {
    const outside = scratch();
    const text = `import Lake\nopen Lake DSL\npackage p\n#eval IO.FS.writeFile "${outside}/made" "" <|> pure ()`;
    expect((await prepare(scratch({ 'lakefile.lean': text }))).module).toBe('A');
    expect(fingerprint(outside)).toEqual([]);
  });

  test("has its dependency's build checked there, and sees no other file of the project", async () => {
    const root = scratch({
      'd/lakefile.toml': 'name = "d"\n[[lean_lib]]\nname = "D"',
      'd/D.lean': 'def d := 7',
      key: 'secret',
    });
    const spy = `#eval show IO Unit from do if ← System.FilePath.pathExists "${root}/key" then throw (IO.userError "seen")`;
    writeFiles(root, { 'lakefile.lean': `import Lake\nopen Lake DSL\npackage p\nrequire d from "d"\n${spy}` });
    lake(join(root, 'd'), 'build', 'D');
    const { workspace } = open(root, { untrusted: true });
    expect(await elaborate(await workspace.prepare(sourcesOf({ 'A.lean': 'import D\n#eval d' }), 'A.lean'))).toBe('7');
  });

  test("cannot bring the user's folders into the sandbox", async () => {
    const root = scratch({
      'lakefile.toml': 'name = "p"\n[[require]]\nname = "d"\npath = "d"',
      'd/lakefile.toml': 'name = "d"',
    });
    mkdirSync(join(root, 'd/.lake/build/lib'), { recursive: true });
    symlinkSync(scratch({ key: 'secret' }), join(root, 'd/.lake/build/lib/lean'));
    await expect(prepare(root)).rejects.toThrow(/would show .* to sandboxed code/);
  });
});

test('a Lake that exits at the first module that is out of date is asked about the imported ones first', async () => {
  const root = scratch({
    'lib/Early.trace': '',
    'lib/Late.trace': '',
    'lib/Late.olean': '',
    'lib/Last.trace': '',
    'lib/Last.olean': '',
  });
  mkdirSync(join(root, 'lake'));
  const query = {
    current: async (names) => ({
      names: names.slice(
        0,
        names.findIndex(([name]) => name === 'Early'),
      ),
      isWhole: false,
    }),
  };
  const build = new UserBuild({ root, stateDir: root }, query, new Scanner());
  const configuration = { packages: [{ dir: root, buildDir: root, libDir: join(root, 'lib') }] };
  const current = async (...wanted) => (await build.dependencies(configuration, '', () => wanted)).modules;
  expect([await current('Late'), await current('Last'), await current('Late')]).toEqual([
    ['Late'],
    ['Late', 'Last'],
    ['Late', 'Last'],
  ]);
});
