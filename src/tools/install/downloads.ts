import { createWriteStream } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { basename, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import * as z from 'zod';
import type { Host } from '../host.js';
import { run } from '../run.js';
import { installOnce } from './cache.js';

const ELAN_RELEASES = 'https://github.com/leanprover/elan/releases/latest/download';
const TEMPORAL_DOWNLOADS = 'https://temporal.download';
const TemporalRelease = z.object({ archiveUrl: z.string(), fileToExtract: z.string() });

async function get({ env }: Host, url: string): Promise<Response> {
  // Loaded here, since most commands download nothing.
  const { httpClient } = await import('../http.js');
  const response = await httpClient(env)(url).catch((error: Error) => {
    throw new Error(`${new URL(url).host} cannot be reached (${String(error.cause ?? error)}).`);
  });
  if (!response.ok) throw new Error(`${url} answered ${response.status}.`);
  return response;
}

/** Unpacks a `.tar.gz` into a new folder. */
async function unpack(host: Host, url: string, folder: string): Promise<void> {
  const archive = join(folder, 'download.tar.gz');
  await mkdir(folder, { recursive: true });
  await pipeline((await get(host, url)).body!, createWriteStream(archive));
  await run({ file: 'tar', args: ['-xzf', archive], cwd: folder, env: { PATH: '/usr/bin:/bin' } });
  await rm(archive);
}

/** Installs elan into the cache, without touching the user's shell profile, and gives its home folder. */
export async function downloadElan(host: Host): Promise<string> {
  const cpu = process.arch === 'arm64' ? 'aarch64' : 'x86_64';
  const system = process.platform === 'darwin' ? 'apple-darwin' : 'unknown-linux-gnu';
  return installOnce(host, { name: 'elan', what: 'elan', size: '15 MB' }, async (folder) => {
    await unpack(host, `${host.env.UNSORRY_ELAN_MIRROR ?? ELAN_RELEASES}/elan-${cpu}-${system}.tar.gz`, folder);
    const args = ['-y', '--no-modify-path', '--default-toolchain', 'none'];
    await run({ file: join(folder, 'elan-init'), args, env: { ...host.env, ELAN_HOME: folder } });
  });
}

/** Makes the request that the Temporal SDK does. The SDK has no call that downloads the program without starting it. */
export async function downloadTemporal(host: Host): Promise<string> {
  const what = "Temporal's command line program";
  const folder = await installOnce(host, { name: 'temporal', what, size: '600 MB' }, async (into) => {
    const sdk = createRequire(import.meta.url)('@temporalio/client/package.json') as { version: string };
    const query = new URLSearchParams({
      arch: process.arch === 'x64' ? 'amd64' : process.arch,
      platform: process.platform,
      format: 'tar.gz',
      'sdk-name': 'sdk-typescript',
      'sdk-version': sdk.version,
    });
    const answer = await get(
      host,
      `${host.env.UNSORRY_TEMPORAL_MIRROR ?? TEMPORAL_DOWNLOADS}/cli/default?${query.toString()}`,
    );
    const { archiveUrl, fileToExtract } = TemporalRelease.parse(await answer.json());
    await unpack(host, archiveUrl, into);
    await rename(join(into, basename(fileToExtract)), join(into, 'temporal'));
  });
  return join(folder, 'temporal');
}
