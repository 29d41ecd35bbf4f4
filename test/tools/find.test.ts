import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { UsageError } from '../../src/core/errors.js';
import { findTools } from '../../src/tools/find.js';
import { fullName } from '../../src/tools/pin.js';
import { hasPatchedKernel, requireSupported } from '../../src/tools/version.js';
import { proxyServer } from '../support/proxyServer.js';
import { scratch, writeFiles } from '../support/scratch.js';

/** Shell text that makes a toolchain of version `$version` in `$prefix`. */
const MAKE_LEAN = `mkdir -p "$prefix/bin" "$prefix/include/lean"; : > "$prefix/bin/lean"; chmod +x "$prefix/bin/lean"
echo "#define LEAN_VERSION_STRING \\"$version\\"" > "$prefix/include/lean/version.h"`;
const CONDA = `echo "$*" >> "$HOME/calls"; prefix=$5; version=\${9#*=}; [ "$version" = "\${ONLY:-$version}" ] || exit 1
${MAKE_LEAN}
if [ -e "$HOME/offline" ]; then : > "$prefix/partial"; echo 'no route' >&2; exit 1; fi`;
const ELAN = `echo "$*" >> "$HOME/calls"; version=\${3##*:v}; [ "$version" = 4.0.404 ] && { echo 'no such release' >&2; exit 1; }
prefix="$ELAN_HOME/toolchains/leanprover--lean4---v$version"; ${MAKE_LEAN}; echo "$prefix"`;

function scripts(bodies) {
  const entries = Object.entries(bodies).map(([name, body]) => [name, `#!/bin/sh\nPATH=/usr/bin:/bin\n${body}\n`]);
  const folder = scratch(Object.fromEntries(entries));
  for (const [name] of entries) chmodSync(join(folder, name), 0o755);
  return folder;
}

const archive = (bodies) => execFileSync('tar', ['-czf', '-', ...Object.keys(bodies)], { cwd: scripts(bodies) });
const requests = [];
const server = createServer((request, response) => {
  requests.push(request.url);
  const init = `mkdir "$ELAN_HOME/bin"; cp "$ELAN_HOME/payload" "$ELAN_HOME/bin/elan"; echo "$*" >> "$HOME/calls"`;
  if (request.url.startsWith('/elan-')) return response.end(archive({ 'elan-init': init, payload: ELAN }));
  if (request.url === '/cli.tar.gz') return response.end(archive({ temporal: 'echo downloaded' }));
  if (!request.url.startsWith('/cli/default?')) return response.writeHead(503).end();
  response.end(JSON.stringify({ archiveUrl: `${mirror}/cli.tar.gz`, fileToExtract: 'temporal' }));
});
await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
const mirror = `http://127.0.0.1:${server.address().port}`;
afterAll(() => server.close().closeAllConnections());

/** A machine with only these programs, on which every download goes to the loopback server. */
function machine(programs = {}, extra = {}) {
  const HOME = scratch();
  const mirrors = { UNSORRY_ELAN_MIRROR: mirror, UNSORRY_TEMPORAL_MIRROR: mirror };
  const env = { HOME, PATH: scripts(programs), UNSORRY_CACHE: join(HOME, 'my caché'), ...mirrors, ...extra };
  const said = [];
  return {
    env,
    said,
    tools: (sandbox = true) => findTools({ env, sandbox, report: (line) => said.push(line) }),
    calls: () => (existsSync(join(HOME, 'calls')) ? readFileSync(join(HOME, 'calls'), 'utf8').trim().split('\n') : []),
  };
}

function leanOfVersion(version) {
  const prefix = scratch();
  execFileSync('/bin/sh', ['-c', MAKE_LEAN], { env: { PATH: '/usr/bin:/bin', prefix, version } });
  return prefix;
}
const pinned = (name) => scratch({ 'lean-toolchain': `\uFEFF${name}\r\n` });

describe('Lean', () => {
  test("the user's is used through a link, and a mismatch is reported", async () => {
    const { env, tools, said } = machine();
    const prefix = leanOfVersion('4.30.0');
    symlinkSync(join(prefix, 'bin/lean'), join(env.PATH, 'lean'));
    expect(await tools().toolchain(pinned('v4.30.0'))).toEqual({ prefix, version: '4.30.0' });
    expect(said).toEqual([]);
    expect((await tools().toolchain(pinned('leanprover/lean4:v4.31.0'))).prefix).toBe(prefix);
    expect(said).toEqual([expect.stringMatching(/asks for leanprover\/lean4:v4.31.0, but Lean 4.30.0 is used/)]);
  });

  test('a wrapper script is asked for its prefix by each command, since it may pick another', async () => {
    const { env, tools } = machine({ lean: '[ "$*" = --print-prefix ] && echo "$PICKED"' });
    for (const version of ['4.30.0', '4.31.0']) {
      env.PICKED = leanOfVersion(version);
      expect(await tools().toolchain(scratch())).toEqual({ version, prefix: env.PICKED });
    }
  });

  test('a broken one gets the remedy', async () => {
    const found = machine({ lean: 'echo bad >&2; exit 1' }).tools().toolchain(scratch());
    await expect(found).rejects.toThrow(/not a working Lean 4: bad\nReinstall/);
  });

  test("elan supplies the project's, by its real prefix, and is not started again", async () => {
    const { env, tools, calls, said } = machine({ elan: ELAN, lean: 'exit 1' });
    const expected = { version: '4.31.0', prefix: join(env.HOME, '.elan/toolchains/leanprover--lean4---v4.31.0') };
    for (const again of [tools(), tools()]) expect(await again.toolchain(pinned('4.31.0'))).toEqual(expected);
    writeFiles(env.HOME, { '.elan/settings.toml': 'default_toolchain = "leanprover/lean4:v4.31.0"\n' });
    expect(await tools().toolchain(scratch())).toEqual(expected);
    expect(calls()).toEqual(['run --install leanprover/lean4:v4.31.0 lean --print-prefix']);
    expect(said).toEqual([expect.stringMatching(/^Installing .* GB/)]);
  });

  test("a toolchain that elan lacks gets the remedy, and a stranger's is not fetched", async () => {
    const { tools, calls } = machine({ elan: ELAN });
    await expect(tools().toolchain(pinned('someone/lean4:v4.31.0'))).rejects.toThrow(/not an official release/);
    expect(calls()).toEqual([]);
    const missing = tools().toolchain(pinned('v4.0.404'));
    await expect(missing).rejects.toThrow(UsageError);
    await expect(missing).rejects.toThrow(/no such release\n.*elan toolchain install leanprover\/lean4:v4.0.404/);
  });

  test('with nothing on the machine, elan is installed into the cache', async () => {
    const { env, tools, calls } = machine();
    const { prefix } = await tools().toolchain(pinned('v4.31.0'));
    expect(prefix).toBe(join(env.UNSORRY_CACHE, 'elan/toolchains/leanprover--lean4---v4.31.0'));
    expect(calls()[0]).toBe('-y --no-modify-path --default-toolchain none');
  });

  test.each([
    ['4.9.0', 'leanprover/lean4:v4.9.0'],
    ['leanprover/lean4:4.9.0-rc1', 'leanprover/lean4:v4.9.0-rc1'],
    ['leanprover/lean4:nightly-2025-01-01', 'leanprover/lean4-nightly:nightly-2025-01-01'],
    ['stable', 'leanprover/lean4:stable'],
    ['my-build', 'my-build'],
  ])('%s is %s', (written, name) => expect(fullName(written)).toBe(name));
});

describe('conda', () => {
  test('racing commands install one package once, from conda-forge alone', async () => {
    const { env, tools, calls, said } = machine({ micromamba: CONDA });
    const found = await Promise.all([tools(), tools(), tools()].map((one) => one.toolchain(scratch())));
    const prefix = join(env.UNSORRY_CACHE, 'lean4');
    expect(found.map((one) => one.prefix)).toEqual([prefix, prefix, prefix]);
    expect(calls()).toEqual([expect.stringMatching(/ --override-channels -c conda-forge lean4=[\d.]+$/)]);
    expect(said[0]).toMatch(/^Installing lean4 from conda-forge \(about .* GB\) into /);
  });

  test('a release with a patched kernel is installed where there is one', async () => {
    const versionFrom = async (...how) =>
      (
        await machine(...how)
          .tools()
          .toolchain(scratch())
      ).version;
    expect(await versionFrom({ elan: ELAN })).toBe('4.33.1');
    expect(await versionFrom({ micromamba: CONDA })).toBe('4.33.1');
    for (const ONLY of ['4.34.1', '4.33.0']) expect(await versionFrom({ micromamba: CONDA }, { ONLY })).toBe(ONLY);
  });

  test('in a cache with a space in its path, the C compiler gets whole paths', async () => {
    const tools = machine({ micromamba: CONDA }).tools();
    const toolchain = await tools.toolchain(scratch());
    const { prefix } = toolchain;
    symlinkSync(join(scripts({ cc: 'printf "%s\\n" "$@"' }), 'cc'), join(prefix, 'bin/cc'));
    const output = execFileSync(tools.leanEnv(toolchain).LEAN_CC, [...`-L${prefix}/lib`.split(' '), 'a b*.c']);
    expect(String(output)).toBe(`-L${prefix}/lib\na b*.c\n`);
  });

  test('an install that was cut short is not used, and is made again', async () => {
    const { env, tools } = machine({ conda: CONDA });
    writeFiles(env.HOME, { offline: '' });
    const same = tools();
    await expect(same.toolchain(env.HOME)).rejects.toThrow(/Could not install lean4.*no route\nCheck the network/);
    rmSync(join(env.HOME, 'offline'));
    expect(existsSync(join((await same.toolchain(env.HOME)).prefix, 'partial'))).toBe(false);
  });
});

test.each([
  ['4.9.0', false, false],
  ['4.19.0', false, false],
  ['4.20.0-rc2', true, false],
  ['4.33.0', true, false],
  ['4.33.1', true, true],
  ['4.34.0-rc1', true, false],
  ['4.34.0', true, true],
  ['4.35.0-nightly-2026-09-01', true, true],
  ['4.100.0', true, true],
])('Lean %s is supported: %s, and has a patched kernel: %s', (version, supported, patched) => {
  const check = expect(() => requireSupported({ version }));
  (supported ? check.not : check).toThrow(/too old/);
  expect(hasPatchedKernel({ version })).toBe(patched);
});

test.each([{ micromamba: CONDA }, { elan: ELAN }, {}])(
  'a cache that cannot be written is named as the fault',
  async (programs) => {
    const UNSORRY_CACHE = join(scratch({ file: '' }), 'file/cache');
    const found = machine(programs, { UNSORRY_CACHE }).tools().toolchain(scratch());
    await expect(found).rejects.toThrow(/^The cache folder .* cannot be written .*\n.*set UNSORRY_CACHE/);
  },
);

describe('Temporal', () => {
  test('is downloaded once where there is no conda', async () => {
    const { tools } = machine();
    requests.length = 0;
    for (const again of [tools(), tools()]) expect(String(execFileSync(await again.temporal()))).toBe('downloaded\n');
    expect(requests).toEqual([expect.stringMatching(/arch=\w+&platform=\w+&format=tar.gz&sdk-name=/), '/cli.tar.gz']);
  });

  test('is downloaded through HTTP_PROXY', async () => {
    const proxy = await proxyServer(mirror);
    await machine({}, { HTTP_PROXY: proxy.url }).tools().temporal().finally(proxy.close);
    expect(proxy.seen.map(({ url }) => new URL(url).pathname)).toEqual(['/cli/default', '/cli.tar.gz']);
  });

  test('a failed download gets the remedy', async () => {
    const { tools } = machine({}, { UNSORRY_TEMPORAL_MIRROR: `${mirror}/down` });
    await expect(tools().temporal()).rejects.toThrow(/answered 503.\n.*put it on PATH/);
  });
});

(process.platform === 'linux' ? test : test.skip).each([
  ['missing', {}, /Install bubblewrap.*--no-sandbox/],
  ['forbidden', { bwrap: 'echo No permissions >&2; exit 1' }, /No permissions.*--no-sandbox/],
  [
    'denied by AppArmor',
    { bwrap: 'echo bwrap: setting up uid map: Permission denied >&2; exit 1' },
    /apparmor_parser -r .*bwrap-userns-restrict/,
  ],
])('a sandbox that is %s is refused, except with --no-sandbox', async (_, programs, message) => {
  const { tools } = machine(programs);
  await expect(tools().sandbox()).rejects.toThrow(message);
  const command = { file: 'lean', args: [], env: {} };
  expect((await tools(false).sandbox())(command, { readable: [], writable: [] })).toBe(command);
});

test("Lean's environment has the toolchain's programs and nothing of the user's", () => {
  const env = machine({}, { ANTHROPIC_API_KEY: 'secret' }).tools().leanEnv({ prefix: '/opt/lean', version: '4.33.0' });
  expect(env).toEqual({ PATH: '/opt/lean/bin:/usr/bin:/bin', LEAN_SYSROOT: '/opt/lean' });
});
