import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import lockfile from 'proper-lockfile';

/** A holder touches its lock several times in this period, so a lock this old was left by a killed process. */
const STALE_MS = 10_000;

/** Runs `work` while no other process holds the lock on this path, which need not exist. Waits as long as it takes. */
export async function withLock<T>(path: string, work: () => Promise<T>): Promise<T> {
  await mkdir(dirname(path), { recursive: true });
  const release = await acquire(path);
  try {
    return await work();
  } finally {
    // It fails only if the lock was taken over.
    await release().catch(() => {});
  }
}

async function acquire(path: string): Promise<() => Promise<void>> {
  for (;;) {
    try {
      return await lockfile.lock(path, { realpath: false, stale: STALE_MS, update: 2000, onCompromised: () => {} });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ELOCKED') throw error;
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
  }
}
