import { join } from 'node:path';
import { elanAt, type Elan } from '../elan.js';
import type { Host } from '../host.js';
import { run } from '../run.js';
import { unpack } from './download.js';
import { installOnce } from './once.js';

const RELEASES = 'https://github.com/leanprover/elan/releases/latest/download';

/** Installs elan into the cache, without touching the user's shell profile. */
export async function installElan(host: Host): Promise<Elan> {
  const cpu = process.arch === 'arm64' ? 'aarch64' : 'x86_64';
  const system = process.platform === 'darwin' ? 'apple-darwin' : 'unknown-linux-gnu';
  const home = await installOnce(host, { name: 'elan', what: 'elan', size: '15 MB' }, async (folder) => {
    await unpack(host, `${host.env.UNSORRY_ELAN_MIRROR ?? RELEASES}/elan-${cpu}-${system}.tar.gz`, folder);
    const args = ['-y', '--no-modify-path', '--default-toolchain', 'none'];
    await run({ file: join(folder, 'elan-init'), args, env: { ...host.env, ELAN_HOME: folder } });
  });
  return elanAt(home);
}
