import { existsSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { messageOf, UsageError } from '../core/errors.js';
import type { Toolchain } from '../core/goal/workpiece.js';
import { readIfThere } from './files.js';
import { NotInstalled, onPath, type Host } from './host.js';
import { installed } from './install/cache.js';
import { fromConda } from './install/conda.js';
import { downloadElan } from './install/downloads.js';
import { withCacheLock } from './lock.js';
import { fullName, satisfies, type Pin } from './pin.js';
import { run } from './run.js';
import { DEFAULT_TOOLCHAIN } from './version.js';

/** The Lean 4 that is installed in a folder, if one is. Its C header has its version, so no process is needed. */
async function toolchainAt(folder: string): Promise<Toolchain | undefined> {
  const header = await readIfThere(join(folder, 'include/lean/version.h'));
  if (header === undefined || !existsSync(join(folder, 'bin/lean'))) return undefined;
  const defined = (name: string): string | undefined =>
    new RegExp(`LEAN_VERSION_${name} "?([^"\\s]+)`).exec(header)?.[1];
  const version = defined('STRING') ?? ['MAJOR', 'MINOR', 'PATCH'].map(defined).join('.');
  return { version, prefix: await realpath(folder) };
}

/** The toolchain behind a program called `lean`, which may be a link or a wrapper script. */
async function toolchainOf(host: Host, lean: string): Promise<Toolchain> {
  const direct = await toolchainAt(dirname(dirname(await realpath(lean))));
  if (direct) return direct;
  try {
    const found = await toolchainAt(await run({ file: lean, args: ['--print-prefix'], env: host.env }));
    if (!found) throw new Error('its prefix holds no Lean 4');
    return found;
  } catch (error) {
    throw new UsageError(
      `${lean} is not a working Lean 4: ${messageOf(error)}\nReinstall it, or take it off PATH to have one installed for you.`,
    );
  }
}

/** Lean's version manager. Its `lean` is a shim that picks a toolchain at each start, and cannot run in the sandbox. */
interface Elan {
  program: string;
  home: string;
}

function elanAt(home: string): Elan {
  return { program: join(home, 'bin/elan'), home };
}

function isElanShim(lean: string): boolean {
  return existsSync(join(dirname(lean), 'elan')) && !existsSync(join(dirname(lean), '../include/lean/version.h'));
}

/** The user's own elan, even if it is not on PATH, or else the one in the cache. */
async function findElan(host: Host): Promise<Elan | undefined> {
  const home = host.env.ELAN_HOME ?? join(host.env.HOME ?? homedir(), '.elan');
  const program = await onPath(host, 'elan');
  if (program) return { program, home };
  if (existsSync(elanAt(home).program)) return elanAt(home);
  const ours = installed(host, 'elan');
  return ours ? elanAt(ours) : undefined;
}

async function elanDefault({ home }: Elan): Promise<string | undefined> {
  const settings = await readIfThere(join(home, 'settings.toml'));
  const written = /^default_toolchain\s*=\s*"(.+)"/m.exec(settings ?? '')?.[1];
  return written && fullName(written);
}

/** Installs a toolchain if need be. Only official releases are fetched: the name may come from a stranger's repository. */
async function installToolchain(host: Host, elan: Elan, name: string): Promise<Toolchain> {
  const folder = name.replaceAll('/', '--').replaceAll(':', '---');
  const present = /^\.*$/.test(folder) ? undefined : await toolchainAt(join(elan.home, 'toolchains', folder));
  if (present) return present;
  if (!/^leanprover\/lean4(-nightly)?:[\w.+-]+$/.test(name)) throw new Error('it is not an official release.');
  if (host.lookOnly) throw new NotInstalled(`${name} is not installed.`);
  const isChannel = !/\d/.test(name.split(':')[1]!);
  if (!isChannel) host.report(`Installing ${name} with elan (about 2.5 GB) into ${join(elan.home, 'toolchains')}`);
  const args = ['run', '--install', name, 'lean', '--print-prefix'];
  const output = await withCacheLock(join(host.cache, 'elan-toolchain.lock'), () =>
    run({ file: elan.program, args, env: { ...host.env, ELAN_HOME: elan.home } }),
  );
  const toolchain = await toolchainAt(output.trim().split('\n').at(-1)!);
  if (!toolchain) throw new Error('what elan installed is not Lean 4.');
  return toolchain;
}

async function fromElan(host: Host, elan: Elan, pin: Pin | undefined): Promise<Toolchain> {
  const name = pin?.name ?? (await elanDefault(elan)) ?? DEFAULT_TOOLCHAIN;
  try {
    return await installToolchain(host, elan, name);
  } catch (error) {
    if (error instanceof NotInstalled || error instanceof UsageError) throw error;
    const wanted = pin ? `${name}, which ${pin.file} asks for,` : name;
    throw new UsageError(
      `The toolchain ${wanted} is not installed, and elan did not supply it: ${messageOf(error)}\nCheck the name, and run \`elan toolchain install ${name}\`.`,
    );
  }
}

/** The toolchain that is pinned, wherever elan can supply it; otherwise the user's Lean, or one that is installed now. */
export async function findToolchain(host: Host, pin: Pin | undefined): Promise<Toolchain> {
  const lean = await onPath(host, 'lean');
  const own = lean && !isElanShim(lean) ? await toolchainOf(host, lean) : undefined;
  if (own && (!pin || satisfies(own.version, pin))) return own;

  const elan = await findElan(host);
  if (elan) {
    try {
      return await fromElan(host, elan, pin);
    } catch (error) {
      if (!own) throw error;
      host.report(messageOf(error));
    }
  }

  const installed = own ? undefined : await fromConda(host, 'lean');
  const toolchain = installed ? await toolchainOf(host, installed) : own;
  if (!toolchain) return fromElan(host, elanAt(await downloadElan(host)), pin);
  if (pin && !satisfies(toolchain.version, pin)) {
    host.report(
      `${pin.file} asks for ${pin.name}, but Lean ${toolchain.version} is used. For the project's own version, install elan and run \`elan toolchain install ${pin.name}\`.`,
    );
  }
  return toolchain;
}
