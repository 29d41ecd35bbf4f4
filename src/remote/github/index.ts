import { countRepeat, secondsSinceCounted, WHOLE_BOARD } from '../../board/history/repeats.js';
import type { Board } from '../../board/schema.js';
import type { GitHubRepo } from '../origin.js';
import { readChecks, type CommitCheck } from './checks.js';
import { openClient, Refusal } from './client.js';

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

/** The pull requests of one repository into one branch. Any failure is an `InfrastructureError`. */
export interface GitHub {
  listOpen(): Promise<Pull[]>;
  /** All that have been opened from a branch, newest first. */
  listFrom(branch: string): Promise<Pull[]>;
  read(number: number): Promise<PullDetails>;
  checks(commit: string): Promise<CommitCheck[]>;
  /** Whether any pod has seen a check in the last month, or the target branch had one when this pod first asked. */
  usesChecks(): Promise<boolean>;
  /** Gives the one that is open already, if another worker was first. */
  create(branch: string, title: string, body: string): Promise<Pull>;
  /** False when GitHub will not. */
  setState(number: number, state: 'open' | 'closed'): Promise<boolean>;
  /** Merges only if `tip` is still its head. Gives GitHub's reason when it will not. */
  merge(number: number, tip: string): Promise<string | undefined>;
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

export function openGitHub(
  github: GitHubRepo,
  base: string,
  board: Board,
  pauseMs: number,
  closed: AbortSignal,
): GitHub {
  const client = openClient(github, board, pauseMs, closed);
  const { owner, repo } = github;
  const list = async (filter: object): Promise<Pull[]> =>
    (await client.paginate('GET /repos/{owner}/{repo}/pulls', { owner, repo, per_page: 100, ...filter })).map(toPull);
  const listFrom = (branch: string): Promise<Pull[]> => list({ head: `${owner}:${branch}`, state: 'all' });

  let baseHasChecks: boolean | undefined;

  async function checks(ref: string): Promise<CommitCheck[]> {
    const found = await readChecks(client, { owner, repo, ref });
    if (found.length > 0) await countRepeat(board, CHECKS_SEEN, WHOLE_BOARD, '');
    return found;
  }

  async function mergeMethod(): Promise<'squash' | 'merge' | 'rebase'> {
    const { data } = await client.request('GET /repos/{owner}/{repo}', { owner, repo });
    if (data.allow_squash_merge !== false) return 'squash';
    return data.allow_merge_commit === false ? 'rebase' : 'merge';
  }

  return {
    // GitHub lists the newest first, so a new pull request changes the ETag of every page.
    listOpen: () => list({ state: 'open', base }),
    listFrom,
    async read(pull_number) {
      const { data, headers } = await client.request('GET /repos/{owner}/{repo}/pulls/{pull_number}', {
        owner,
        repo,
        pull_number,
      });
      const quietMs = (Date.parse(headers.date ?? '') || Date.now()) - Date.parse(data.updated_at);
      return { ...toPull(data), mergeability: mergeabilityOf(data.mergeable, data.mergeable_state), quietMs };
    },
    checks,
    usesChecks: async () =>
      (await secondsSinceCounted(board, CHECKS_SEEN)) < MONTH_SECONDS ||
      (baseHasChecks ??= (await checks(base)).length > 0),
    async create(head, title, body) {
      try {
        return toPull(
          (await client.request('POST /repos/{owner}/{repo}/pulls', { owner, repo, base, head, title, body })).data,
        );
      } catch (error) {
        refusalMessage(error, 422);
        const open = (await listFrom(head)).find(({ state }) => state === 'open');
        if (open) return open;
        throw error;
      }
    },
    setState: (pull_number, state) =>
      client.request('PATCH /repos/{owner}/{repo}/pulls/{pull_number}', { owner, repo, pull_number, state }).then(
        () => true,
        (error: unknown) => !refusalMessage(error, 422),
      ),
    async merge(pull_number, sha) {
      const request = { owner, repo, pull_number, sha, merge_method: await mergeMethod() };
      return client.request('PUT /repos/{owner}/{repo}/pulls/{pull_number}/merge', request).then(
        () => undefined,
        (error: unknown) => refusalMessage(error, 405, 409),
      );
    },
  };
}
