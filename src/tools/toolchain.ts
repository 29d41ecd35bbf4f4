import { realpath } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { UsageError } from '../core/errors.js';
import type { Toolchain } from '../core/workpiece.js';
import { readIfThere } from './files.js';
import { onPath, type Host } from './host.js';
import { fromConda } from './install/conda.js';

export async function findToolchain(host: Host, _root: string): Promise<Toolchain> {
  const lean = (await onPath(host, 'lean')) ?? (await fromConda(host, 'lean'));
  if (!lean) throw new UsageError('Lean is not installed.');
  const prefix = dirname(dirname(await realpath(lean)));
  const header = await readIfThere(join(prefix, 'include/lean/version.h'));
  return { prefix, version: /LEAN_VERSION_STRING "(.*)"/.exec(header ?? '')![1]! };
}
