import pMap from 'p-map';
import { InfrastructureError, UsageError } from '../core/errors.js';
import type { Sources } from '../lake/workspace.js';
import { Interrupted } from '../lean/gate/channel.js';
import type { Standing } from './imports.js';
import type { Project } from './project.js';
import type { FileSurvey } from './snapshot.js';
import { inWarmOrder, NOTHING, someFiles, surveyFile } from './survey.js';

export const MAX_GOALS = 100_000;

/** When Lean cannot even be started on more files than this, the fault is not in the files. */
const MAX_UNSTARTED = 3;

interface Batch {
  paths: string[];
  sources: Sources;
  standings: ReadonlyMap<string, Standing>;
  /** In the files that need no new survey. */
  otherGoals: number;
  /** It has got through some file of this project before. */
  leanHasWorked: boolean;
}

/** Adds each file's survey to `surveys` as it ends. A file that kills Lean or hangs it does not hold up the others. */
export async function surveyAll(project: Project, batch: Batch, surveys: Map<string, FileSurvey>): Promise<void> {
  const { paths, sources, standings } = batch;
  let { otherGoals: count, leanHasWorked } = batch;
  const unfinished = new Map<string, InfrastructureError>();
  let unstarted = 0;
  if (paths.length > 0) project.report(`Looking for holes in ${someFiles(paths)}`);
  const order = inWarmOrder(paths, (path) => standings.get(path)!.depth, sources);
  const add = async (path: string): Promise<void> => {
    try {
      const survey = await surveyFile(project, sources, path, standings.get(path)!.setting);
      if ((count += survey.goals.length) > MAX_GOALS) {
        const limit = MAX_GOALS.toLocaleString('en');
        throw new UsageError(`There are over ${limit} goals, which is the limit. Name a folder or a file with fewer.`);
      }
      leanHasWorked ||= survey.module !== undefined;
      surveys.set(path, survey);
    } catch (error) {
      if (!(error instanceof InfrastructureError) || error.fatal) throw error;
      if (!(error.cause instanceof Interrupted) && ++unstarted > MAX_UNSTARTED) throw error;
      unfinished.set(path, error);
    }
  };
  await pMap(order, add, { concurrency: project.jobs });
  for (const [path, error] of unfinished) {
    if (!leanHasWorked) throw error;
    project.givenUp.add(standings.get(path)!.key);
    surveys.set(path, { ...NOTHING, problem: error.message, gap: 'unfinished' });
  }
}
