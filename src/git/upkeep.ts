import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, rename, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { BRANCH } from './commit.js';
import { gitFor, type Git } from './git.js';

/** Git holds a ref's lock for one small write. */
const STALE_LOCK_MS = 3_000;
const STALE_TEMPORARY_MS = 3_600_000;
const MAX_PACKS = 40;

/** The repository appears whole or not at all, whoever else is creating it. */
export async function create(stateDir: string, folder: string): Promise<void> {
  if (existsSync(folder)) return;
  await mkdir(stateDir, { recursive: true });
  const temporary = await mkdtemp(`${folder}-`);
  try {
    await (await gitFor(temporary)).run(['init', '--quiet', '--bare', '--template=', '--initial-branch=main']);
    await rename(temporary, folder);
  } catch (error) {
    await rm(temporary, { recursive: true, force: true });
    if (!existsSync(folder)) throw error;
  }
}

async function modified(path: string): Promise<number | undefined> {
  return (await stat(path).catch(() => undefined))?.mtimeMs;
}

/** Waits out a live writer's lock on the branch, and removes a dead one's. */
export async function clearLocks(git: Git): Promise<void> {
  for (const lock of [BRANCH, 'HEAD'].map((ref) => join(git.folder, `${ref}.lock`))) {
    for (let time = await modified(lock); time !== undefined; time = await modified(lock)) {
      if (Math.abs(Date.now() - time) > STALE_LOCK_MS) await rm(lock, { force: true });
      else await sleep(25);
    }
  }
}

/** What a killed git leaves behind. */
async function removeLeftovers(folder: string, pattern: RegExp): Promise<void> {
  for (const name of (await readdir(folder)).filter((one) => pattern.test(one))) {
    const time = (await modified(join(folder, name))) ?? Date.now();
    if (Date.now() - time > STALE_TEMPORARY_MS) await rm(join(folder, name), { force: true });
  }
}

/**
 * Each commit is one pack. Once there are many, the small ones are merged, which keeps sizes in geometric progression
 * and so costs little however long the history is. Says whether it did so.
 */
export async function compact(git: Git): Promise<boolean> {
  const folder = join(git.folder, 'objects/pack');
  const names = await readdir(folder);
  if (names.filter((name) => name.endsWith('.pack')).length <= MAX_PACKS) return false;
  await removeLeftovers(folder, /^\.?tmp|\.keep$/);
  await removeLeftovers(git.folder, /^fast_import_crash_/);
  await git.run(['repack', '--geometric=2', '-d', '-q']);
  return true;
}
