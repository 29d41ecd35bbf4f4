import { allReviews, type Review } from '../../board/tasks/reviews.js';
import { retire } from '../../remote/pulls/branch.js';
import { mending, type Finding, type Pass } from '../sweep.js';
import { byPullRequest, deskOf } from './proposals.js';

type Found = Finding & { review: Review };

/** Branches of runs that the target branch records, which the board has forgotten, as it has after a rebuild. */
async function forgotten(pass: Pass, known: Set<string>): Promise<Review[]> {
  const { mirror, store } = deskOf(pass);
  const found: Review[] = [];
  for (const [branch, tip] of mirror.seen() ?? []) {
    const [, goal, run_id] = /^unsorry\/([a-z0-9-]+)\/([a-z0-9-]+)$/.exec(branch) ?? [];
    if (!goal || !run_id || known.has(branch)) continue;
    const record = (await (await store.head()).list('proof-runs', `${goal}.`)).find((path) =>
      path.endsWith(`.${run_id}.aisp`),
    );
    if (record && (await isUntouched(pass, tip))) found.push({ branch, goal, run_id, tip, pull: null, state: 'open' });
  }
  return found;
}

/** A commit that someone else has put on top may not have landed. */
async function isUntouched(pass: Pass, tip: string): Promise<boolean> {
  const { mirror } = deskOf(pass);
  await mirror.obtain(tip, 'review');
  return (
    (await mirror.repo.git.run(['log', '-1', '--format=%ce', tip, '--'])).toString().trim() === 'unsorry@localhost'
  );
}

export const reconcileBranches = mending<Found>({
  stage: 'reconcile-branches',
  direction: 'reconcile',
  async find(pass) {
    if (!byPullRequest(pass)) return [];
    const reviews = await allReviews(pass.project.board);
    const over = reviews.filter(({ run_id, saved }) => run_id !== null && !saved);
    const stale = [...over, ...(await forgotten(pass, new Set(reviews.map(({ branch }) => branch))))];
    return stale.map((review) => ({ goal: review.goal, review, reason: `${review.branch} has nothing left to land.` }));
  },
  async act(pass, findings) {
    for (const { review } of findings) await retire(deskOf(pass), review);
  },
});
