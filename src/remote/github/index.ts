import { countRepeat, secondsSinceCounted, WHOLE_BOARD } from '../../board/history/repeats.js';
import type { Board } from '../../board/schema.js';
import type { GitHubRepo } from '../origin.js';
import { readChecks, type CommitCheck } from './checks.js';
import { openClient, Refusal, type Client } from './client.js';

export interface Pull {
  number: number;
  title: string;
  state: 'open' | 'closed' | 'merged';
  /** Its own branch, and that branch's tip. */
  branch: string;
  tip: string;
  base: string;
}

/**
 * - `unknown`: GitHub is still working it out.
 * - `stale`: it conflicts, or the target branch takes only what is up to date.
 * - `blocked`: a check has not passed, a required review is outstanding, or it is a draft.
 */
export type Mergeability = 'ready' | 'unknown' | 'stale' | 'blocked';

export interface PullDetails extends Pull {
  mergeability: Mergeability;
  /** Milliseconds since it was opened or last changed, by GitHub's clock. */
  quietMs: number;
}

/** A pull request as the API gives it. */
interface ApiPull {
  number: number;
  title: string;
  state: string;
  merged_at: string | null;
  head: { ref: string; sha: string };
  base: { ref: string };
}

const PULL = '/repos/{owner}/{repo}/pulls/{pull_number}';
const CHECKS_SEEN = 'checks-seen';
const MONTH_SECONDS = 30 * 86_400;

function toPull({ number, title, state, merged_at, head, base }: ApiPull): Pull {
  const ended = merged_at ? 'merged' : 'closed';
  return { number, title, state: state === 'open' ? state : ended, branch: head.ref, tip: head.sha, base: base.ref };
}

function mergeabilityOf(mergeable: boolean | null, state: string): Mergeability {
  if (mergeable === null || state === 'unknown') return 'unknown';
  if (!mergeable || state === 'behind') return 'stale';
  // GitHub would also merge one that is `unstable`, which means that a check which is not required has not passed.
  return state === 'clean' || state === 'has_hooks' ? 'ready' : 'blocked';
}

/** The message of a refusal with one of these statuses. Any other error is thrown. */
function refusalMessage(error: unknown, ...statuses: number[]): string {
  if (error instanceof Refusal && statuses.includes(error.status)) return error.message;
  throw error;
}

/** The pull requests of one repository into the branch `base`. Any failure is an `InfrastructureError`. */
export class GitHub {
  private readonly client: Client;
  private readonly repo: { owner: string; repo: string };
  private baseHasChecks: boolean | undefined;

  constructor(
    github: GitHubRepo,
    private readonly base: string,
    private readonly board: Board,
    pauseMs: number,
    closed: AbortSignal,
  ) {
    this.client = openClient(github, board, pauseMs, closed);
    this.repo = { owner: github.owner, repo: github.repo };
  }

  private async list(filter: object): Promise<Pull[]> {
    const query = { ...this.repo, per_page: 100, ...filter };
    return (await this.client.paginate('GET /repos/{owner}/{repo}/pulls', query)).map(toPull);
  }

  /** GitHub lists the newest first, so a new pull request changes the ETag of every page. */
  listOpen(): Promise<Pull[]> {
    return this.list({ state: 'open', base: this.base });
  }

  /** All that have been opened from a branch, newest first. */
  listFrom(branch: string): Promise<Pull[]> {
    return this.list({ head: `${this.repo.owner}:${branch}`, state: 'all' });
  }

  async read(pull_number: number): Promise<PullDetails> {
    const { data, headers } = await this.client.request(`GET ${PULL}`, { ...this.repo, pull_number });
    const quietMs = (Date.parse(headers.date ?? '') || Date.now()) - Date.parse(data.updated_at);
    return { ...toPull(data), mergeability: mergeabilityOf(data.mergeable, data.mergeable_state), quietMs };
  }

  async checks(ref: string): Promise<CommitCheck[]> {
    const found = await readChecks(this.client, { ...this.repo, ref });
    if (found.length > 0) await countRepeat(this.board, CHECKS_SEEN, WHOLE_BOARD, '');
    return found;
  }

  /** Whether any pod has seen a check in the last month, or the target branch had one when this pod first asked. */
  async usesChecks(): Promise<boolean> {
    if ((await secondsSinceCounted(this.board, CHECKS_SEEN)) < MONTH_SECONDS) return true;
    return (this.baseHasChecks ??= (await this.checks(this.base)).length > 0);
  }

  /** Gives the one that is open already, if another worker was first. */
  async create(head: string, title: string, body: string): Promise<Pull> {
    try {
      const request = { ...this.repo, base: this.base, head, title, body };
      return toPull((await this.client.request('POST /repos/{owner}/{repo}/pulls', request)).data);
    } catch (error) {
      refusalMessage(error, 422);
      const open = (await this.listFrom(head)).find(({ state }) => state === 'open');
      if (open) return open;
      throw error;
    }
  }

  /** False when GitHub will not. */
  setState(pull_number: number, state: 'open' | 'closed'): Promise<boolean> {
    return this.client.request(`PATCH ${PULL}`, { ...this.repo, pull_number, state }).then(
      () => true,
      (error: unknown) => !refusalMessage(error, 422),
    );
  }

  /** Merges only if `sha` is still its head, by squash if that is allowed. Gives GitHub's reason when it will not. */
  async merge(pull_number: number, sha: string): Promise<string | undefined> {
    const { data } = await this.client.request('GET /repos/{owner}/{repo}', this.repo);
    const otherwise = data.allow_merge_commit === false ? 'rebase' : 'merge';
    const merge_method = data.allow_squash_merge === false ? otherwise : 'squash';
    return this.client.request(`PUT ${PULL}/merge`, { ...this.repo, pull_number, sha, merge_method }).then(
      () => undefined,
      (error: unknown) => refusalMessage(error, 405, 409),
    );
  }
}
