import { InfrastructureError } from '../core/errors.js';
import type { Environment } from '../core/settings/index.js';
import { GitFailure, runGit } from '../git/run.js';
import { setAwakeTimeout } from '../tools/timers.js';
import type { Address } from './address.js';

/** The commit at the tip of each of the remote's branches. */
export type Heads = ReadonlyMap<string, string>;

/** All that the swarm asks of a remote. Any failure is an `InfrastructureError`. */
export interface Transport {
  heads(): Promise<Heads>;
  /** The commit is remembered under `slot`, so that the next fetch brings only what is newer. */
  fetch(commit: string, slot: string): Promise<void>;
  /** Never with force. With no commit, it deletes the branch. */
  push(commit: string | undefined, branch: string): Promise<void>;
  /** Ends whatever is under way. */
  close(): void;
}

const MINUTE_MS = 60_000;
/** The first fetch brings the whole history. */
const DEADLINES = { 'ls-remote': MINUTE_MS, push: 3 * MINUTE_MS, fetch: 30 * MINUTE_MS };

export function openTransport(gitDir: string, address: Address, env: Environment): Transport {
  const secrets = [env.UNSORRY_GIT_PASSWORD || env.UNSORRY_GIT_USER].filter((secret) => secret !== undefined);
  const running = new Set<AbortController>();

  async function git(verb: keyof typeof DEADLINES, flags: string[], ...refs: string[]): Promise<string> {
    const stop = new AbortController();
    const deadline = setAwakeTimeout(() => stop.abort(), DEADLINES[verb]);
    running.add(stop);
    try {
      return await runGit([verb, ...flags, '--', address.url, ...refs], { gitDir, env, signal: stop.signal });
    } catch (error) {
      if (!(error instanceof GitFailure)) throw error;
      const lines = error.stderr.split('\n').filter((line) => line.trim() && !line.startsWith('hint:'));
      const said = secrets.reduce((text, secret) => text.replaceAll(secret, '[redacted]'), lines.slice(-6).join(' '));
      throw new InfrastructureError(
        `git ${verb} failed for ${address.url} (${said.replace(/\s+/g, ' ').trim() || 'no answer'}). Check UNSORRY_REMOTE and your access to it. Saved results are kept.`,
      );
    } finally {
      running.delete(stop);
      clearTimeout(deadline);
    }
  }

  return {
    async heads() {
      const listed = (await git('ls-remote', ['--heads'])).matchAll(/^(\w+)\trefs\/heads\/(.+)$/gm);
      return new Map(Array.from(listed, ([, commit, branch]) => [branch!, commit!]));
    },
    async fetch(commit, slot) {
      const flags = ['--quiet', '--no-tags', '--no-write-fetch-head', '--no-auto-gc', '--no-recurse-submodules'];
      await git('fetch', flags, `+${commit}:refs/seen/${slot}`);
    },
    async push(commit, branch) {
      const flags = ['--quiet', '--no-follow-tags', '--no-signed', '--recurse-submodules=no'];
      await git('push', flags, `${commit ?? ''}:refs/heads/${branch}`);
    },
    close: () => running.forEach((stop) => stop.abort()),
  };
}
