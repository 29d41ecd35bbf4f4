import { createRequire } from 'node:module';
import { rename } from 'node:fs/promises';
import { basename, join } from 'node:path';
import * as z from 'zod';
import type { Host } from '../host.js';
import { get, unpack } from './download.js';
import { installOnce } from './once.js';

const SERVICE = 'https://temporal.download';
const Release = z.object({ archiveUrl: z.string(), fileToExtract: z.string() });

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
    const answer = await get(host, `${host.env.UNSORRY_TEMPORAL_MIRROR ?? SERVICE}/cli/default?${query.toString()}`);
    const { archiveUrl, fileToExtract } = Release.parse(await answer.json());
    await unpack(host, archiveUrl, into);
    await rename(join(into, basename(fileToExtract)), join(into, 'temporal'));
  });
  return join(folder, 'temporal');
}
