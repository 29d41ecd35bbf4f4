import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { onPath, type Host } from '../host.js';
import { run } from '../run.js';
import { CONDA_RELEASES } from '../version.js';
import { installed, installOnce } from './cache.js';
import { fixSpacesInPrefix } from './spacesInPrefix.js';

const PACKAGES = {
  lean: { name: 'lean4', specs: CONDA_RELEASES.map((release) => `lean4=${release}`), size: '3.7 GB' },
  temporal: { name: 'temporalio-cli', specs: ['temporalio-cli'], size: '600 MB' },
  bwrap: { name: 'bubblewrap', specs: ['bubblewrap'], size: '5 MB' },
};

async function findConda(host: Host): Promise<string | undefined> {
  for (const name of ['micromamba', 'mamba', 'conda']) {
    const path = await onPath(host, name);
    if (path) return path;
  }
  // Their shell hooks define a function, and may put nothing on PATH.
  return host.env.MAMBA_EXE ?? host.env.CONDA_EXE;
}

/** Installs the first of the specs that the channel has. */
async function create(host: Host, conda: string, prefix: string, [spec, ...others]: string[]): Promise<void> {
  const args = ['create', '--yes', '--quiet', '--prefix', prefix, '--override-channels', '-c', 'conda-forge', spec!];
  try {
    await run({ file: conda, args, env: host.env });
  } catch (error) {
    if (others.length === 0) throw error;
    await rm(prefix, { recursive: true, force: true });
    await create(host, conda, prefix, others);
  }
}

/** The path of a program from conda-forge, installed if need be. Nothing where there is no conda to install it with. */
export async function fromConda(host: Host, program: keyof typeof PACKAGES): Promise<string | undefined> {
  const { name, specs, size } = PACKAGES[program];
  let folder = installed(host, name);
  if (!folder) {
    const conda = await findConda(host);
    if (!conda) return undefined;
    folder = await installOnce(host, { name, what: `${name} from conda-forge`, size }, async (prefix) => {
      await create(host, conda, prefix, specs);
      if (program === 'lean') await fixSpacesInPrefix(prefix);
    });
  }
  return join(folder, 'bin', program);
}
