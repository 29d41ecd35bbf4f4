import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Toolchain } from '../core/goal/workpiece.js';
import { readIfThere } from './files.js';
import { NotInstalled, onPath, type Host } from './host.js';
import { installed } from './install/once.js';
import { withCacheLock } from './lock.js';
import { fullName } from './pin.js';
import { toolchainAt } from './prefix.js';
import { run } from './run.js';

/** Lean's version manager. Its `lean` is a proxy that picks a toolchain at each start, which the sandbox cannot run. */
export interface Elan {
  program: string;
  home: string;
}

export function elanAt(home: string): Elan {
  return { program: join(home, 'bin/elan'), home };
}

export function isProxy(lean: string): boolean {
  return existsSync(join(dirname(lean), 'elan')) && !existsSync(join(dirname(lean), '../include/lean/version.h'));
}

/** The user's, even where their shell has not put it on PATH; or else the one in the cache. */
export async function findElan(host: Host): Promise<Elan | undefined> {
  const home = host.env.ELAN_HOME ?? join(host.env.HOME ?? homedir(), '.elan');
  const program = await onPath(host, 'elan');
  if (program) return { program, home };
  if (existsSync(elanAt(home).program)) return elanAt(home);
  const ours = installed(host, 'elan');
  return ours ? elanAt(ours) : undefined;
}

export async function defaultName({ home }: Elan): Promise<string | undefined> {
  const settings = await readIfThere(join(home, 'settings.toml'));
  const written = /^default_toolchain\s*=\s*"(.+)"/m.exec(settings ?? '')?.[1];
  return written && fullName(written);
}

/** A toolchain that elan has under this exact name. Starts no process. */
async function alreadyInstalled({ home }: Elan, name: string): Promise<Toolchain | undefined> {
  if (/^\.*$/.test(name)) return undefined;
  return toolchainAt(join(home, 'toolchains', name.replaceAll('/', '--').replaceAll(':', '---')));
}

/** Installs a toolchain if need be. Only Lean's makers' releases are fetched: the name may come from a stranger's repository. */
export async function supply(host: Host, elan: Elan, name: string): Promise<Toolchain> {
  const present = await alreadyInstalled(elan, name);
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
