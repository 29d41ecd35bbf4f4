import { InfrastructureError } from '../core/errors.js';
import { GitFailure, runGit } from '../git/run.js';
import { withAwakeTimeout } from '../tools/timers.js';
import type { Origin } from './origin.js';

/** The commit at the tip of each of the remote's branches. */
export type Heads = ReadonlyMap<string, string>;

const MINUTE_MS = 60_000;
/** The first fetch brings the whole history. */
const DEADLINES = { 'ls-remote': MINUTE_MS, push: 3 * MINUTE_MS, fetch: 30 * MINUTE_MS };

/** All that the swarm asks of a remote. Any failure is an `InfrastructureError`. */
export class Transport {
  constructor(
    private readonly gitDir: string,
    readonly origin: Origin,
    /** Ends whatever is under way. */
    private readonly closed?: AbortSignal,
  ) {}

  async heads(): Promise<Heads> {
    const listed = (await this.git('ls-remote', ['--heads'])).matchAll(/^(\w+)\trefs\/heads\/(.+)$/gm);
    return new Map(Array.from(listed, ([, commit, branch]) => [branch!, commit!]));
  }

  /** The commit is remembered under `slot`, so that the next fetch brings only what is newer. */
  async fetch(commit: string, slot: string): Promise<void> {
    const flags = ['--quiet', '--no-tags', '--no-write-fetch-head', '--no-auto-gc', '--no-recurse-submodules'];
    await this.git('fetch', flags, `+${commit}:refs/seen/${slot}`);
  }

  /** Never with force. With no commit, it deletes the branch. */
  async push(commit: string | undefined, branch: string): Promise<void> {
    const flags = ['--quiet', '--no-follow-tags', '--no-signed', '--recurse-submodules=no'];
    await this.git('push', flags, `${commit ?? ''}:refs/heads/${branch}`);
  }

  private async git(verb: keyof typeof DEADLINES, flags: string[], ...refs: string[]): Promise<string> {
    const { gitDir, closed } = this;
    const { address, gitEnv: env } = this.origin;
    try {
      return await withAwakeTimeout(DEADLINES[verb], (deadline) => {
        const signal = closed?.aborted === false ? AbortSignal.any([deadline, closed]) : deadline;
        return runGit([verb, ...flags, '--', address.url, ...refs], { gitDir, env, signal });
      });
    } catch (error) {
      if (!(error instanceof GitFailure)) throw error;
      const lines = error.stderr.split('\n').filter((line) => line.trim() && !line.startsWith('hint:'));
      const [last, secret] = [lines.slice(-6).join(' '), env.UNSORRY_GIT_PASSWORD || env.UNSORRY_GIT_USER];
      const said = (secret ? last.replaceAll(secret, '[redacted]') : last).replace(/\s+/g, ' ').trim();
      throw new InfrastructureError(
        `git ${verb} failed for ${address.url} (${said || 'no answer'}). Check UNSORRY_REMOTE and your access to it. Saved results are kept.`,
      );
    }
  }
}
