import { messageOf, UsageError } from '../core/errors.js';
import type { Toolchain } from '../core/goal/workpiece.js';
import { defaultName, findElan, isProxy, supply, type Elan } from './elan.js';
import { NotInstalled, onPath, type Host } from './host.js';
import { fromConda } from './install/conda.js';
import { installElan } from './install/elan.js';
import { satisfies, type Pin } from './pin.js';
import { toolchainOf } from './prefix.js';
import { DEFAULT_TOOLCHAIN } from './version.js';

async function fromElan(host: Host, elan: Elan, pin: Pin | undefined): Promise<Toolchain> {
  const name = pin?.name ?? (await defaultName(elan)) ?? DEFAULT_TOOLCHAIN;
  try {
    return await supply(host, elan, name);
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
  const own = lean && !isProxy(lean) ? await toolchainOf(host, lean) : undefined;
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
  if (!toolchain) return fromElan(host, await installElan(host), pin);
  if (pin && !satisfies(toolchain.version, pin)) {
    host.report(
      `${pin.file} asks for ${pin.name}, but Lean ${toolchain.version} is used. For the project's own version, install elan and run \`elan toolchain install ${pin.name}\`.`,
    );
  }
  return toolchain;
}
