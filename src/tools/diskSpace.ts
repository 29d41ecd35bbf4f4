import { existsSync, readdirSync, realpathSync, statfsSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { causesOf, InfrastructureError, messageOf } from '../core/errors.js';

/** With less room than this, the next commit or transaction may not fit. */
const MIN_FREE_BYTES = 256 * 2 ** 10;
/** A write that found no room has often been cleaned up by the time we look. */
const LITTLE_FREE_BYTES = 2 ** 30;
/** As much as the clean-up of another build is likely to free. */
const FREED_BYTES = 64 * 2 ** 20;
const BLOCK_BYTES = 4096;

/** How Node, git, Lean and SQLite put it. The code ENOSPC alone is also Linux's error for too many watched files. */
export const NO_SPACE = /no space left on device|out of diskspace|dis[kc] quota exceeded|database or disk is full/i;

function nearestExisting(path: string): string {
  return existsSync(path) ? realpathSync(path) : nearestExisting(dirname(resolve(path)));
}

function freeBytes(path: string): number {
  const { bsize, blocks, bfree, bavail, files, ffree } = statfsSync(nearestExisting(path));
  // Some network and virtual file systems give no figures.
  if (blocks === 0) return Infinity;
  if (files > 0 && ffree === 0) return 0;
  return bsize * (process.getuid?.() === 0 ? bfree : bavail);
}

function mountPoint(path: string): string {
  const parent = dirname(path);
  return parent !== path && statSync(parent).dev === statSync(path).dev ? mountPoint(parent) : path;
}

export class DiskFull extends InfrastructureError {
  constructor(folder: string, cause?: unknown) {
    const disk = `The disk at ${mountPoint(nearestExisting(folder))}, which holds ${folder}, is full.`;
    const detail = cause === undefined ? '' : `\n${messageOf(cause).slice(0, 500)}`;
    super(`${disk} Nothing is lost: make room there, and run the command again.${detail}`, { fatal: true, cause });
  }
}

/**
 * Lean leaves a file cut short when the disk fills, and still exits 0. Call this on its output folder, before that is
 * used or removed. Another build may have freed room since, so a file that ends at a block's end is suspect too.
 */
export function assertFullyWritten(folder: string): void {
  const sizes = readdirSync(folder)
    .filter((name) => /\.(?:olean|ir|c)\b/.test(name))
    .map((name) => statSync(join(folder, name)).size);
  if (freeBytes(folder) < (sizes.some((size) => size % BLOCK_BYTES === 0) ? FREED_BYTES : MIN_FREE_BYTES))
    throw new DiskFull(folder);
}

export function assertRoom(folder: string): void {
  if (freeBytes(folder) < MIN_FREE_BYTES) throw new DiskFull(folder);
}

/**
 * Gives `DiskFull` in place of an error that a full disk explains, and any other error as it is. `folders` are the
 * places that are written to, the state folder first. Many failures on a full disk do not say that it is full.
 */
export function explainFullDisk(error: unknown, folders: string[]): unknown {
  const text = causesOf(error).map(messageOf).join('\n');
  const saysFull = NO_SPACE.test(text);
  if (error instanceof DiskFull) return error;
  // A project on another disk, or a remote that was only read, may have the temporary folder in its path.
  const mayBeMeant = (folder: string): boolean => folder !== tmpdir() || freeBytes(folder) < LITTLE_FREE_BYTES;
  const named = folders.filter((folder) => text.includes(folder) && mayBeMeant(folder));
  const suspects = saysFull ? (named.length > 0 ? named : folders) : [...folders.slice(0, 1), ...named];
  const limit = saysFull ? (named.length > 0 ? Infinity : LITTLE_FREE_BYTES) : MIN_FREE_BYTES;
  const [fullest] = suspects.filter((folder) => freeBytes(folder) < limit).sort((a, b) => freeBytes(a) - freeBytes(b));
  return fullest === undefined ? error : new DiskFull(fullest, error);
}
