import { existsSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { messageOf, UsageError } from '../core/errors.js';
import type { Toolchain } from '../core/goal/workpiece.js';
import { fileStamp, readIfThere, remembered } from './files.js';
import type { Host } from './host.js';
import { run } from './run.js';

/** The Lean 4 that is installed in a folder, if one is. Its C header has its version, so no process is needed. */
export async function toolchainAt(folder: string): Promise<Toolchain | undefined> {
  const header = await readIfThere(join(folder, 'include/lean/version.h'));
  if (header === undefined || !existsSync(join(folder, 'bin/lean'))) return undefined;
  const defined = (name: string): string | undefined =>
    new RegExp(`LEAN_VERSION_${name} "?([^"\\s]+)`).exec(header)?.[1];
  const version = defined('STRING') ?? ['MAJOR', 'MINOR', 'PATCH'].map(defined).join('.');
  return { version, prefix: await realpath(folder) };
}

/** The toolchain behind a program called `lean`, which may be a link or a wrapper script. */
export async function toolchainOf(host: Host, lean: string): Promise<Toolchain> {
  const real = await realpath(lean);
  const direct = await toolchainAt(dirname(dirname(real)));
  if (direct) return direct;
  const ask = (): Promise<string> => run({ file: lean, args: ['--print-prefix'], env: host.env });
  try {
    const kept = await remembered(join(host.cache, 'lean-prefix'), [real, fileStamp(real)], ask);
    const found = (await toolchainAt(kept)) ?? (await toolchainAt(await ask()));
    if (!found) throw new Error('its prefix holds no Lean 4');
    return found;
  } catch (error) {
    throw new UsageError(
      `${lean} is not a working Lean 4: ${messageOf(error)}\nReinstall it, or take it off PATH to have one installed for you.`,
    );
  }
}
