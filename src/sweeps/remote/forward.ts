import { allReviews, type Review } from '../../board/tasks/reviews.js';
import { isBlocked } from '../../remote/pulls/merge.js';
import { mergeRecords } from '../../remote/pulls/records.js';
import { advanceAll, finish, standingNow } from '../../remote/pulls/results.js';
import { mending, type Finding, type MendingSweep, type Pass } from '../sweep.js';
import { byPullRequest, deskOf, ownProposals, proposals, type Proposal } from './proposals.js';

type Found = Finding & Proposal;

const isOpen = ({ state, pull }: Review): boolean => state === 'open' && pull !== null;

/** Following git takes nothing from a person, so this one runs with automatic merging off too. */
export const finalizeMerged = mending<Found>({
  stage: 'finalize-merged',
  direction: 'forward',
  async find(pass) {
    const found: Found[] = [];
    for (const one of await proposals(pass)) {
      if ((await standingNow(deskOf(pass), one.result)) !== 'settled') continue;
      found.push({ ...one, reason: 'The target branch holds its result, or has settled its goal without it.' });
    }
    return found;
  },
  async act(pass, findings) {
    for (const { result } of findings) await finish(deskOf(pass), result);
  },
});

function advancing(stage: string, reasonFor: (pass: Pass, one: Proposal) => Promise<string | false>): MendingSweep {
  return mending<Found>({
    stage,
    direction: 'retry',
    async find(pass) {
      const found: Found[] = [];
      for (const one of (await ownProposals(pass)).filter(({ review }) => isOpen(review))) {
        const reason = await reasonFor(pass, one);
        if (reason) found.push({ ...one, reason });
      }
      return found;
    },
    act: (pass, findings) =>
      advanceAll(
        deskOf(pass),
        findings.map(({ result }) => result),
      ),
  });
}

export const reanchorBranch = advancing('reanchor-branch', async (pass, { review }) => {
  const tip = deskOf(pass).mirror.seen()?.get(review.branch);
  return tip !== undefined && tip !== review.tip && 'Its branch carries commits that are not its own.';
});

export const reviveFailedGate = advancing('revive-failed-gate', async (pass, { result }) => {
  const standing = await standingNow(deskOf(pass), result);
  return (
    standing !== 'current' && standing !== 'settled' && 'The target branch has changed what it was checked against.'
  );
});

/** Why a pull request needs attention. False while it waits for a check or a review. */
async function whyDue(pass: Pass, review: Review): Promise<string | false> {
  const pull = await deskOf(pass).github.read(review.pull!);
  const { state, mergeability, number } = pull;
  if (state !== 'open') return `Pull request #${number} has been ${state}.`;
  if (mergeability === 'stale') return `Pull request #${number} must be brought up to date.`;
  return (
    !(await isBlocked(deskOf(pass), review, pull, pass)) && `Pull request #${number} waits for no check or review.`
  );
}

export const mergePullRequest = advancing('merge-pull-request', (pass, { review }) => whyDue(pass, review));

export const mergeRecordChanges = mending<Finding & { review: Review }>({
  stage: 'merge-records',
  direction: 'retry',
  async find(pass) {
    if (!pass.settings.autoMerge || !byPullRequest(pass)) return [];
    const { board } = deskOf(pass);
    const found = [];
    for (const review of (await allReviews(board)).filter((one) => one.run_id === null && isOpen(one))) {
      const reason = await whyDue(pass, review);
      if (reason) found.push({ goal: null, review, reason });
    }
    return found;
  },
  async act(pass, findings) {
    for (const { review } of findings) await mergeRecords(deskOf(pass), review);
  },
});
