import { createWriteStream } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Host } from '../host.js';
import { run } from '../run.js';

export async function get({ env }: Host, url: string): Promise<Response> {
  // Loaded here, since most commands download nothing.
  const { httpClient } = await import('../http.js');
  const response = await httpClient(env)(url).catch((error: Error) => {
    throw new Error(`${new URL(url).host} cannot be reached (${String(error.cause ?? error)}).`);
  });
  if (!response.ok) throw new Error(`${url} answered ${response.status}.`);
  return response;
}

/** Unpacks a `.tar.gz` into a new folder. */
export async function unpack(host: Host, url: string, folder: string): Promise<void> {
  const archive = join(folder, 'download.tar.gz');
  await mkdir(folder, { recursive: true });
  await pipeline((await get(host, url)).body!, createWriteStream(archive));
  await run({ file: 'tar', args: ['-xzf', archive], cwd: folder, env: { PATH: '/usr/bin:/bin' } });
  await rm(archive);
}
