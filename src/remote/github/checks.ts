import { Refusal, type Client } from './client.js';

/** A check run, a commit status, or a workflow of GitHub Actions. */
export interface CommitCheck {
  name: string;
  state: 'passed' | 'pending' | 'failed';
}

interface CheckRun {
  id: number | bigint;
  name: string;
  status: string;
  conclusion: string | null;
  check_suite: { id: number } | null;
  app: { id: number } | null;
}

interface CheckSuite {
  status: string | null;
  conclusion: string | null;
  app: { slug?: string } | null;
  latest_check_runs_count: number;
}

/** The conclusions that branch protection accepts too. Any other, known or not, is a failure. */
const PASSING = ['success', 'neutral', 'skipped'];
const ABANDONED = ['cancelled', 'stale'];

function stateOf({ status, conclusion }: CheckRun | CheckSuite): CommitCheck['state'] {
  if (status !== 'completed') return 'pending';
  return PASSING.includes(conclusion ?? '') ? 'passed' : 'failed';
}

/**
 * A re-run replaces a run of its own suite. Two workflows may have jobs of one name, so a later run in another suite
 * replaces only one that was abandoned.
 */
function replaces(later: CheckRun, run: CheckRun): boolean {
  if (later.id <= run.id || later.name !== run.name || later.app?.id !== run.app?.id) return false;
  return later.check_suite?.id === run.check_suite?.id || ABANDONED.includes(run.conclusion ?? '');
}

/**
 * A workflow's suite shows what its runs cannot: that it failed to start, or has jobs still to come. Other apps get a
 * suite for every commit, which stays queued for ever if they have nothing to check.
 */
function addsToItsRuns(suite: CheckSuite): boolean {
  if (suite.app?.slug !== 'github-actions') return false;
  if (suite.status !== 'completed') return true;
  return suite.latest_check_runs_count === 0 && !ABANDONED.includes(suite.conclusion ?? '');
}

/** GitHub lists statuses newest first, and reads a context's name in either case. */
function latestStatuses(statuses: { context: string; state: string }[]): CommitCheck[] {
  const latest = new Map(statuses.toReversed().map((status) => [status.context.toLowerCase(), status]));
  return Array.from(latest.values(), ({ context, state }) => ({
    name: context,
    state: state === 'success' ? 'passed' : state === 'pending' ? state : 'failed',
  }));
}

/** A fine-grained token may not read these lists. The pull request's `mergeable_state` then speaks for them. */
function unlessForbidden(error: unknown): never[] {
  if (error instanceof Refusal && [403, 404].includes(error.status)) return [];
  throw error;
}

/** The checks of a commit as they stand, whether required or not. */
export async function readChecks(
  client: Client,
  commit: { owner: string; repo: string; ref: string },
): Promise<CommitCheck[]> {
  const query = { ...commit, per_page: 100 };
  // Suites come first: one that has ended by then has all its runs in the next list.
  const suites: CheckSuite[] = await client
    .paginate('GET /repos/{owner}/{repo}/commits/{ref}/check-suites', query)
    .catch(unlessForbidden);
  const runs: CheckRun[] = await client
    .paginate('GET /repos/{owner}/{repo}/commits/{ref}/check-runs', query)
    .catch(unlessForbidden);
  const statuses = await client
    .paginate('GET /repos/{owner}/{repo}/commits/{ref}/statuses', query)
    .catch(unlessForbidden);
  const current = runs.filter((run) => !runs.some((later) => replaces(later, run)));
  return [
    ...suites.filter(addsToItsRuns).map((suite) => ({ name: 'GitHub Actions', state: stateOf(suite) })),
    ...current.map((run) => ({ name: run.name, state: stateOf(run) })),
    ...latestStatuses(statuses),
  ];
}
