import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, renameSync } from 'node:fs';
import { chmod, chown, mkdir, realpath, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import pLimit from 'p-limit';
import { ignoring, InfrastructureError, messageOf } from '../core/errors.js';
import type { Change } from './layout.js';

export interface Applied {
  written: string[];
  /** Files that no longer have the text that the changes were made for. With any, nothing was written. */
  stale: string[];
}

interface Staged {
  change: Change;
  /** The file itself, past any symbolic link. */
  target: string;
  temporary: string;
}

const OPEN_FILES = 16;

function isStale(root: string, { path, before }: Change): boolean {
  const file = join(root, path);
  if (!existsSync(file)) return before !== undefined;
  return before === undefined || !readFileSync(file).equals(Buffer.from(before));
}

async function locate(root: string, change: Change): Promise<Staged> {
  const file = join(root, change.path);
  const target = change.before === undefined ? file : await realpath(file);
  return { change, target, temporary: join(dirname(target), `.unsorry-${randomUUID()}.tmp`) };
}

async function stage({ change, target, temporary }: Staged): Promise<void> {
  const old = change.before === undefined ? undefined : await stat(target);
  await mkdir(dirname(target), { recursive: true });
  await writeFile(temporary, change.after, { flag: 'wx', flush: true, mode: old?.mode });
  if (!old) return;
  // Only a privileged user can give a file away, and for anyone else an editor's save would take it over too.
  await chown(temporary, old.uid, old.gid).catch(ignoring('EPERM', 'EACCES', 'EINVAL', 'ENOTSUP', 'ENOSYS'));
  await chmod(temporary, old.mode);
}

/** Writes all the changes, each atomically, or none of them when the user has edited one of the files. */
export async function applyChanges(root: string, changes: readonly Change[]): Promise<Applied> {
  const findStale = (): string[] => changes.filter((change) => isStale(root, change)).map((change) => change.path);
  let staged: Staged[] = [];
  try {
    let stale = findStale();
    if (stale.length > 0) return { written: [], stale };
    staged = await Promise.all(changes.map((change) => locate(root, change)));
    const limit = pLimit(OPEN_FILES);
    const outcomes = await Promise.allSettled(staged.map((file) => limit(stage, file)));
    for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
    // All the slow work is done, and nothing is awaited between this look and the renames.
    stale = findStale();
    if (stale.length > 0) return { written: [], stale };
    for (const { temporary, target } of staged) renameSync(temporary, target);
    return { written: changes.map((change) => change.path), stale };
  } catch (cause) {
    const remedy = 'The proofs are kept: mend that, then run `unsorry apply`.';
    throw new InfrastructureError(`Could not write to ${root}: ${messageOf(cause)}. ${remedy}`, { cause, fatal: true });
  } finally {
    await Promise.allSettled(staged.map(({ temporary }) => rm(temporary, { force: true })));
  }
}
