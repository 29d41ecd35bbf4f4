import { createHash } from 'node:crypto';
import { statSync } from 'node:fs';
import { lstat, mkdir, readdir, rename, rm } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join } from 'node:path';
import type { Task } from '../board/schema.js';
import { askGit } from '../git/run.js';
import { unlessMissing } from '../tools/files.js';

const WORK = 'work';
const SAVED = 'saved';
const KEPT_WORKTREES = 20;

/** Identifies the state folder, for all workers that share it. It is stored nowhere, so a copy of the folder has another. */
export function diskId(stateDir: string): string {
  const { ino, birthtimeMs } = statSync(stateDir);
  return createHash('sha256').update([hostname(), stateDir, ino, birthtimeMs].join()).digest('hex').slice(0, 12);
}

/** The task's own `worktree` path is never used: in a project that was copied, it leads into the original. */
export function worktreeName({ goal, token }: Task): string {
  return `${goal}.${token}`;
}

export async function listWorktrees(stateDir: string): Promise<{ name: string; goal: string }[]> {
  const names = (await unlessMissing(readdir(join(stateDir, WORK)))) ?? [];
  return names.flatMap((name) => {
    const goal = /^([a-z0-9-]+)\.\d+$/.exec(name)?.[1];
    return goal === undefined ? [] : [{ name, goal }];
  });
}

/** A worktree is a scratch folder, or a repository with a commit. Throws when it cannot be inspected. */
export async function classify(stateDir: string, name: string): Promise<'missing' | 'corrupt' | 'usable'> {
  const folder = join(stateDir, WORK, name);
  const entry = await unlessMissing(lstat(folder));
  if (!entry) return 'missing';
  if (!entry.isDirectory()) return 'corrupt';
  if (!(await unlessMissing(lstat(join(folder, '.git'))))) return 'usable';
  const answer = await askGit(['cat-file', '-e', 'HEAD^{tree}'], { gitDir: join(folder, '.git') });
  return answer === undefined ? 'corrupt' : 'usable';
}

/** Moves a worktree to `saved/`, which keeps the latest few. Another worker on the disk may get there first. */
export async function saveAndClear(stateDir: string, name: string): Promise<void> {
  const saved = join(stateDir, SAVED);
  await mkdir(saved, { recursive: true });
  await unlessMissing(rename(join(stateDir, WORK, name), join(saved, `${Date.now()}.${name}`)));
  for (const old of (await readdir(saved)).sort().slice(0, -KEPT_WORKTREES)) {
    await rm(join(saved, old), { recursive: true, force: true });
  }
}
