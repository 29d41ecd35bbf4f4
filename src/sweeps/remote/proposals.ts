import { savedResults } from '../../board/tasks/results.js';
import { allReviews, type Review } from '../../board/tasks/reviews.js';
import type { Task } from '../../board/schema.js';
import { quietTasks } from '../../board/tasks/tasks.js';
import type { Result } from '../../core/cycle/result.js';
import type { PullRequestContext } from '../../remote/pulls/context.js';
import { unlessEager } from '../policy.js';
import type { Pass } from '../sweep.js';

/** A task in review whose result has a branch. */
export interface Proposal {
  goal: string;
  task: Task;
  review: Review;
  result: Result;
}

/** Only a pass that has found something calls this, and there is nothing to find unless results land by pull request. */
export const deskOf = ({ project }: Pass): PullRequestContext => project.remote!.desk!;

export const byPullRequest = ({ project }: Pass): boolean => project.remote?.desk !== undefined;

/** The quiet ones. When there are any, the remote has just been looked at. */
export async function proposals(pass: Pass): Promise<Proposal[]> {
  if (!byPullRequest(pass)) return [];
  const { board, mirror } = deskOf(pass);
  const quiet = await quietTasks(board, ['in-review'], unlessEager(pass, pass.settings.reviewGraceSeconds));
  const tasks = new Map(quiet.map((task) => [task.run_id, task]));
  const reviews = (await allReviews(board)).filter(({ run_id, saved }) => saved && tasks.has(run_id));
  if (reviews.length === 0) return [];
  await mirror.refresh();
  const byRun = new Map(reviews.map((review) => [review.run_id!, review]));
  return (await savedResults(board, [...byRun.keys()])).map((result) => {
    return { goal: result.goal, task: tasks.get(result.run.id)!, review: byRun.get(result.run.id)!, result };
  });
}

/** Those that the swarm may act on. With automatic merging off there are none: each waits for a person. */
export async function ownProposals(pass: Pass): Promise<Proposal[]> {
  return pass.settings.autoMerge ? proposals(pass) : [];
}
