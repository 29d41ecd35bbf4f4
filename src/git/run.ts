import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { devNull } from 'node:os';
import { text } from 'node:stream/consumers';
import { hasCode, ignoring, InfrastructureError, UsageError } from '../core/errors.js';
import type { Environment } from '../core/settings/index.js';

/** These outrank a repository's own settings. */
const SETTINGS = Object.entries({
  // No repository gets to run a program.
  'core.hooksPath': devNull,
  'core.fsmonitor': '',
  'core.fsync': 'committed',
  'core.logAllRefUpdates': 'false',
  // Git never writes a work tree here, so modes, case and reserved names mean nothing.
  'core.fileMode': 'false',
  'core.ignoreCase': 'false',
  'core.protectNTFS': 'false',
  'core.protectHFS': 'false',
  // A pack is two flushes to disk, where loose objects are one each. It also arrives whole or not at all.
  'fastimport.unpackLimit': '0',
  'fetch.unpackLimit': '1',
  'fetch.writeCommitGraph': 'false',
  'repack.writeBitmaps': 'false',
  'repack.updateServerInfo': 'false',
  // Most of what a commit writes is trees, whose ids do not compress.
  'pack.compression': '1',
  'pack.threads': '1',
  'http.lowSpeedLimit': '1',
  'http.lowSpeedTime': '60',
}).flatMap(([key, value]) => ['-c', `${key}=${value}`]);

/** Keeps out the user's configuration and `GIT_*` variables, and allows no transport. */
export const ISOLATED: Environment = {
  PATH: process.env.PATH,
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_CONFIG_GLOBAL: devNull,
  GIT_ATTR_NOSYSTEM: '1',
  GIT_ALLOW_PROTOCOL: '',
  LC_ALL: 'C',
  // Otherwise glibc hands zlib's state back to the kernel after each object, which triples the cost of a large commit.
  MALLOC_TRIM_THRESHOLD_: String(2 ** 26),
};

export interface GitOptions {
  /** The repository. Without one, git looks for it from `cwd`. */
  gitDir?: string;
  cwd?: string;
  /** The whole environment. By default, `ISOLATED`. */
  env?: Environment;
  input?: Buffer;
  /** Ends git, and any ssh or helper that it has started. */
  signal?: AbortSignal;
}

export class GitFailure extends InfrastructureError {
  constructor(
    what: string,
    readonly stderr: string,
    /** Null when a signal ended it. */
    readonly exitCode: number | null,
  ) {
    super(`git ${what}: ${stderr.trim() || `it ended with ${exitCode ?? 'a signal'}`}`);
  }
}

export interface RunningGit {
  child: ChildProcessWithoutNullStreams;
  /** Rejects with `GitFailure` unless git exits 0. */
  ended: Promise<void>;
}

/** The one place where git is started. */
export function startGit(args: string[], { gitDir, cwd, env = ISOLATED, signal }: GitOptions): RunningGit {
  const place = [...(cwd ? ['-C', cwd] : []), ...(gitDir ? [`--git-dir=${gitDir}`] : [])];
  // In a session of its own, ssh cannot prompt, and Ctrl-C leaves git to finish the write that the shutdown waits for.
  const child = spawn('git', [...place, ...SETTINGS, ...args], { env, detached: true });
  // A broken pipe means that git has ended, which its exit reports.
  child.stdin.on('error', () => {});
  function stop(): void {
    try {
      if (child.pid) process.kill(-child.pid);
    } catch (error) {
      ignoring('ESRCH', 'EPERM')(error);
    }
  }
  signal?.addEventListener('abort', stop);
  const closed = new Promise<number | null | Error>((resolve) => child.once('close', resolve).once('error', resolve));
  const ended = Promise.all([closed, text(child.stderr)]).then(([exit, stderr]) => {
    signal?.removeEventListener('abort', stop);
    if (hasCode(exit, 'ENOENT')) throw new UsageError('git is not on PATH. Install git 2.32 or later.');
    if (exit instanceof Error) throw new InfrastructureError(`git did not start: ${exit.message}`, { cause: exit });
    if (exit !== 0) throw new GitFailure(`${args[0]} failed in ${gitDir ?? cwd}`, stderr, exit);
  });
  return { child, ended };
}

/** Gives git's standard output. */
export async function runGit(args: string[], options: GitOptions): Promise<string> {
  const { child, ended } = startGit(args, options);
  child.stdin.end(options.input);
  const [output] = await Promise.all([text(child.stdout), ended]);
  return output;
}

/** Git exits with this when it could not do as it was asked, and with 1 when the answer is no. */
const FATAL = 128;

/** For a question that git answers with its exit code: nothing when that is not 0. `onFatal` hears why git could not tell. */
export function askGit(
  args: string[],
  options: GitOptions,
  onFatal?: (error: GitFailure) => void,
): Promise<string | undefined> {
  return runGit(args, options).catch((error: unknown) => {
    if (!(error instanceof GitFailure) || error.exitCode === null) throw error;
    if (error.exitCode >= FATAL) onFatal?.(error);
    return undefined;
  });
}
