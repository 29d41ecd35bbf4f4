import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { devNull } from 'node:os';
import { buffer, text } from 'node:stream/consumers';
import which from 'which';
import { InfrastructureError, UsageError } from '../core/errors.js';

const SETTINGS = {
  'core.hooksPath': devNull,
  'core.fsmonitor': '',
  'core.fsync': 'committed',
  'core.logAllRefUpdates': 'false',
  // Paths never reach a work tree through git, so case and reserved names mean nothing here.
  'core.ignoreCase': 'false',
  'core.protectNTFS': 'false',
  'core.protectHFS': 'false',
  // One pack a commit is two flushes to disk, where loose objects are one each.
  'fastimport.unpackLimit': '0',
  'repack.writeBitmaps': 'false',
  'repack.updateServerInfo': 'false',
  // Most of what a commit writes is trees, whose ids do not compress.
  'pack.compression': '1',
  'pack.threads': '1',
};

/** The whole environment, so that none of the user's configuration or `GIT_*` variables apply. */
const ENV = {
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_CONFIG_GLOBAL: devNull,
  GIT_ATTR_NOSYSTEM: '1',
  // No transport is allowed, so a repository's settings cannot make git fetch, or run a helper.
  GIT_ALLOW_PROTOCOL: '',
  LC_ALL: 'C',
  // Otherwise glibc hands zlib's state back to the kernel after each object, which triples the cost of a large commit.
  MALLOC_TRIM_THRESHOLD_: String(2 ** 26),
};

/** Git, bound to one repository. */
export interface Git {
  folder: string;
  start(args: string[]): ChildProcessWithoutNullStreams;
  /** Gives standard output. Throws `InfrastructureError` on any failure. */
  run(args: string[], input?: Buffer): Promise<Buffer>;
}

export async function gitFor(folder: string): Promise<Git> {
  const program = await which('git', { nothrow: true });
  if (!program) throw new UsageError('git is not on PATH. Install git 2.32 or later.');
  const settings = Object.entries(SETTINGS).flatMap(([key, value]) => ['-c', `${key}=${value}`]);

  function start(args: string[]): ChildProcessWithoutNullStreams {
    // In a group of its own, so that Ctrl-C leaves it to finish the write that the shutdown is waiting for.
    const child = spawn(program!, [`--git-dir=${folder}`, ...settings, ...args], { env: ENV, detached: true });
    // A broken pipe means that git has ended, which its exit reports.
    child.stdin.on('error', () => {});
    return child;
  }

  async function run(args: string[], input?: Buffer): Promise<Buffer> {
    const child = start(args);
    child.stdin.end(input);
    const ended = new Promise<unknown>((resolve) => child.once('close', resolve).once('error', resolve));
    const [output, errors, status] = await Promise.all([buffer(child.stdout), text(child.stderr), ended]);
    if (status === 0) return output;
    throw new InfrastructureError(`git ${args[0]} failed in ${folder}: ${errors.trim() || String(status)}`);
  }

  return { folder, start, run };
}
