import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { UsageError } from '../../src/core/errors.js';
import { BrokenImport } from '../../src/lake/workspace.js';
import { tools } from '../support/lean.js';
import { scratch, writeFiles } from '../support/scratch.js';
import { elaborate, fingerprint, lake, open, sourcesOf } from './support.js';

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
    await expect(loose).rejects.toThrow(/not been fetched: mathlib. Run `lake exe cache get`/);
    await expect(workspace.prepare(await onDisk(), 'scripts/Typo.lean')).rejects.toThrow(BrokenImport);
    expect(fingerprint(root)).toEqual(before);
  });

  test('is not given to Lake again by the next command', async () => {
    const leanEnv = () => {
      throw new Error('A process was started.');
    };
    const next = open(root, { stateDir, tools: { ...tools, leanEnv } }).workspace;
    expect((await next.prepare(await onDisk(), 'src/test/Check/B.lean')).options).toEqual(common);
  });
});

describe('a project with dependencies', () => {
  const top = scratch({
    'dep/lakefile.toml': 'name = "dep"\n[[lean_lib]]\nname = "Dep"\nsrcDir = "src"\nglobs = ["Dep.+"]',
    'dep/src/Dep/D.lean': 'module\npublic def d := 1',
    'p/lakefile.toml': `name = "p"\ndefaultTargets = ["P"]\nleanOptions = { autoImplicit = false, weak.note = "x" }
      [[require]]\nname = "dep"\npath = "../dep"\n[[lean_lib]]\nname = "P"\nglobs = ["P.+"]`,
    'p/P/A.lean': 'module\r\npublic import Dep.D\r\npublic def a := d + 10 -- é\r\n',
    'p/P/B.lean': 'import P.A\ndef b := a + 100',
    'p/Top.lean': 'import P.B\n#eval b',
  });
  const root = join(top, 'p');
  const first = open(root);

  test('an unbuilt one gets the remedy, and is found once it is built', async () => {
    const sources = await first.onDisk();
    const message = /imports Dep.D, which the dependency dep has not built with Lean [\d.]+ Run `lake build Dep.D`/;
    await expect(first.workspace.prepare(sources, 'Top.lean')).rejects.toThrow(message);
    const stamp = await first.workspace.configurationStamp();
    lake(root, 'build');
    expect(await first.workspace.configurationStamp()).not.toBe(stamp);
    const before = fingerprint(top);
    expect(await elaborate(await first.workspace.prepare(sources, 'Top.lean'))).toBe('111');
    expect(fingerprint(top)).toEqual(before);
  });

  test("the user's own build is reused only as far as it matches", async () => {
    expect(first.built).toEqual([]);
    const edited = await first.onDisk({ 'P/A.lean': 'import Dep.D\ndef a := d + 20' });
    expect(await elaborate(await first.workspace.prepare(edited, 'Top.lean'))).toBe('121');
    expect(first.built.splice(0)).toEqual(['P.A', 'P.B']);
  });

  test('when one is rebuilt, its importers are too', async () => {
    const sources = await first.onDisk();
    const before = await first.workspace.prepare(sources, 'P/B.lean');
    writeFiles(top, { 'dep/src/Dep/D.lean': 'module\npublic def d := 2' });
    const stamp = await first.workspace.configurationStamp();
    lake(root, 'build', 'Dep.D');
    expect(await first.workspace.configurationStamp()).not.toBe(stamp);
    expect((await first.workspace.prepare(sources, 'P/B.lean')).stamp).not.toBe(before.stamp);
    expect(first.built).toEqual(['P.A']);
  });

  test('one that another Lean built gets the remedy', async () => {
    const olean = join(top, 'dep/.lake/build/lib/lean/Dep/D.olean');
    writeFileSync(olean, readFileSync(olean).fill('3', 7, 8));
    await expect(first.workspace.prepare(await first.onDisk(), 'Top.lean')).rejects.toThrow(/has not built with Lean/);
  });
});

test("a git dependency is found through the manifest, and may share the project's root", async () => {
  const packages = [{ type: 'git', name: '«my-dep»', subDir: 'sub', url: 'unused' }];
  const root = scratch({
    'lakefile.toml': 'name = "p"\n[[lean_lib]]\nname = "Mine"\nroots = ["Shared.Mine"]',
    'lake-manifest.json': JSON.stringify({ packagesDir: 'deps', packages }),
    'deps/my-dep/sub/lakefile.toml': 'name = "d"\nbuildDir = "out"\n[[lean_lib]]\nname = "Shared"',
    'deps/my-dep/sub/Shared.lean': 'def theirs := 1',
    'Shared/Mine.lean': 'def mine := 2',
    'Top.lean': 'import Shared\nimport Shared.Mine\n#eval theirs + mine',
  });
  lake(join(root, 'deps/my-dep/sub'), 'build', 'Shared');
  const { workspace, onDisk } = open(root);
  expect(await elaborate(await workspace.prepare(await onDisk(), 'Top.lean'))).toBe('3');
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

  test("cannot bring the user's folders into the sandbox", async () => {
    const root = scratch({ 'lakefile.toml': 'name = "p"\n[[require]]\nname = "d"\npath = "d"' });
    mkdirSync(join(root, 'd/.lake/build/lib'), { recursive: true });
    symlinkSync(scratch({ key: 'secret' }), join(root, 'd/.lake/build/lib/lean'));
    await expect(prepare(root)).rejects.toThrow(/would show .* to sandboxed code/);
  });
});
