import { createWriteStream } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { run } from '../run.js';

export async function get(url: string | URL): Promise<Response> {
  const response = await fetch(url).catch((error: Error) => {
    throw new Error(`${new URL(url).host} cannot be reached (${String(error.cause ?? error)}).`);
  });
  if (!response.ok) throw new Error(`${String(url)} answered ${response.status}.`);
  return response;
}

/** Unpacks a `.tar.gz` into a new folder. */
export async function unpack(url: string | URL, folder: string): Promise<void> {
  const archive = join(folder, 'download.tar.gz');
  await mkdir(folder, { recursive: true });
  await pipeline((await get(url)).body!, createWriteStream(archive));
  await run({ file: 'tar', args: ['-xzf', archive], cwd: folder, env: { PATH: '/usr/bin:/bin' } });
  await rm(archive);
}
