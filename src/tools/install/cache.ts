import { existsSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf, UsageError } from '../../core/errors.js';
import { NotInstalled, type Host } from '../host.js';
import { withCacheLock } from '../lock.js';

const MARKER = '.installed';

/** The folder of a finished install in the cache. */
export function installed(host: Host, name: string): string | undefined {
  const folder = join(host.cache, name);
  return existsSync(join(folder, MARKER)) ? folder : undefined;
}

/**
 * Fills a folder of the cache, unless another process does so first. Installs record their own path, so they cannot be
 * moved into place: a marker, written last, tells a finished one from an interrupted one.
 */
export async function installOnce(
  host: Host,
  { name, what, size }: { name: string; what: string; size: string },
  install: (folder: string) => Promise<void>,
): Promise<string> {
  const folder = join(host.cache, name);
  if (installed(host, name)) return folder;
  if (host.lookOnly) throw new NotInstalled(`${what} is not installed.`);
  host.report(`Installing ${what} (about ${size}) into ${folder}`);
  await withCacheLock(`${folder}.lock`, async () => {
    if (installed(host, name)) return;
    try {
      await rm(folder, { recursive: true, force: true });
      await install(folder);
      await writeFile(join(folder, MARKER), '');
    } catch (error) {
      throw new UsageError(
        `Could not install ${what} into ${folder}: ${messageOf(error)}\nCheck the network (and HTTPS_PROXY, if you need a proxy) and the disk, or install it yourself and put it on PATH.`,
      );
    }
  });
  return folder;
}
