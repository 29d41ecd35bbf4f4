import { delimiter, join, resolve } from 'node:path';
import envPaths from 'env-paths';
import type { Toolchain } from '../core/goal/workpiece.js';
import { onPath, type Host } from './host.js';
import { fromConda } from './install/conda.js';
import { compilerEnv } from './install/spacesInPrefix.js';
import { downloadTemporal } from './install/downloads.js';
import { once, Once } from './once.js';
import { readPin } from './pin.js';
import { proxyVariables } from './proxy.js';
import { findToolchain } from './toolchain.js';
import type { Sandbox, Tools } from './tools.js';

interface FindOptions extends Omit<Host, 'cache'> {
  /** False for `--no-sandbox`. */
  sandbox: boolean;
  debug?: Tools['debug'];
}

function cacheFolder(env: Host['env']): string {
  if (env.UNSORRY_CACHE) return resolve(env.UNSORRY_CACHE);
  return env.XDG_CACHE_HOME ? resolve(env.XDG_CACHE_HOME, 'unsorry') : envPaths('unsorry', { suffix: '' }).cache;
}

/** Does no work until a tool is asked for. */
export function findTools({ sandbox, debug = () => {}, ...machine }: FindOptions): Tools {
  const host: Host = {
    ...machine,
    env: { ...machine.env, ...proxyVariables(machine.env) },
    cache: cacheFolder(machine.env),
  };
  const toolchains = new Once<Toolchain>();
  const unconfined: Sandbox = (command) => command;
  return {
    cache: host.cache,
    debug,
    toolchain: async (root) => {
      const pin = await readPin(root);
      return toolchains.get(JSON.stringify(pin ?? null), () => findToolchain(host, pin));
    },
    leanEnv: ({ prefix }) => ({
      // A conda toolchain's C compiler and SAT solver are beside `lean`, and are looked up by name.
      PATH: [join(prefix, 'bin'), '/usr/bin', '/bin'].join(delimiter),
      LEAN_SYSROOT: prefix,
      ...compilerEnv(prefix),
    }),
    lakeCaches: ({ prefix }) => {
      const { LAKE_CACHE_DIR, XDG_CACHE_HOME, HOME = '/' } = host.env;
      if (LAKE_CACHE_DIR !== undefined) return LAKE_CACHE_DIR ? [resolve(LAKE_CACHE_DIR)] : [];
      return [join(prefix, 'lake/cache'), resolve(XDG_CACHE_HOME ?? join(HOME, '.cache'), 'lake')];
    },
    sandbox: once(async () => (sandbox ? (await import('./sandbox/index.js')).findSandbox(host) : unconfined)),
    temporal: once(
      async () => (await onPath(host, 'temporal')) ?? (await fromConda(host, 'temporal')) ?? downloadTemporal(host),
    ),
  };
}
