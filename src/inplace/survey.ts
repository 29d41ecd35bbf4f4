import pMap from 'p-map';
import { InfrastructureError, UsageError } from '../core/errors.js';
import type { Survey } from '../core/goal/declaration.js';
import type { LeanFile } from '../core/goal/workpiece.js';
import { headerKey } from '../core/leanText/header.js';
import { ID_REST, mask } from '../core/leanText/lexer.js';
import { isInScope } from '../core/scope.js';
import { byCodeUnits } from '../core/strings.js';
import { BrokenImport, type Sources } from '../lake/workspace.js';
import type { SyncOptions } from '../layout/layout.js';
import { Interrupted } from '../lean/gate/errors.js';
import type { FileContext } from './contexts.js';
import { identify } from './goals.js';
import type { InPlace } from './project.js';
import type { FileSurvey } from './snapshot.js';

export const EMPTY_SURVEY: FileSurvey = { module: undefined, goals: [], errors: [] };

/** `sorry` or `admit` as a word of its own, a parenthesis, or the start of a syntax quotation. */
const HOLE_OR_PARENTHESIS = new RegExp(
  String.raw`(?<!${ID_REST}\.?|\x60)(?:sorry|admit)(?!${ID_REST})|\x60?\(|\)`,
  'gu',
);

/** Whether a hole is written anywhere but in a comment, a string or a syntax quotation. Only Lean can say for sure. */
export function mayHaveHoles(text: string): boolean {
  if (!/sorry|admit/.test(text)) return false;
  let quoteDepth = 0;
  for (const [token] of mask(text).matchAll(HOLE_OR_PARENTHESIS)) {
    if (quoteDepth > 0) quoteDepth += Number(token.endsWith('(')) - Number(token === ')');
    else if (token === '`(') quoteDepth = 1;
    else if (token === 'sorry' || token === 'admit') return true;
  }
  // A quotation that is never closed may have hidden one.
  return quoteDepth > 0;
}

/** The file made ready for Lean, or Lean's complaint about one of its imports. */
export async function prepare(project: InPlace, sources: Sources, file: string): Promise<LeanFile | BrokenImport> {
  try {
    return await project.workspace.prepare(sources, file);
  } catch (error) {
    if (error instanceof BrokenImport) return error;
    throw error;
  }
}

export function errorsOf({ diagnostics }: Survey): FileSurvey['errors'] {
  return diagnostics.filter(({ severity }) => severity === 'error');
}

export async function surveyFile(
  project: InPlace,
  sources: Sources,
  path: string,
  importsKey: string,
  willJudge = false,
): Promise<FileSurvey> {
  const file = await prepare(project, sources, path);
  if (file instanceof BrokenImport) return { ...EMPTY_SURVEY, problem: file.message };
  const survey = await project.gate.survey(file, undefined, { willJudge });
  const goals = identify(path, file.text, importsKey, survey.declarations);
  return { module: file.module, goals, errors: errorsOf(survey) };
}

export function someFiles(paths: string[]): string {
  return paths.length === 1 ? paths[0]! : `${paths.length} files`;
}

/** Sorts files so that imports come first, and those that can share a warm process come together. */
export function inWarmOrder(files: string[], depthOf: (file: string) => number, sources: Sources): string[] {
  return files
    .map((file) => ({ file, depth: depthOf(file), header: headerKey(sources.texts.get(file) ?? '') }))
    .sort((a, b) => a.depth - b.depth || byCodeUnits(a.header, b.header))
    .map(({ file }) => file);
}

export const MAX_GOALS = 100_000;

/** When Lean cannot even be started on more files than this, the fault is not in the files. */
const MAX_UNSTARTED = 3;

interface Batch extends Pick<SyncOptions, 'onSurvey'> {
  paths: string[];
  sources: Sources;
  fileContexts: ReadonlyMap<string, FileContext>;
  /** How many goals are in the files that need no new survey. */
  otherGoals: number;
  /** Whether Lean has got through any file of this project before. */
  leanHasWorked: boolean;
}

/** The files that a run is about to work on, if there is a job for each. */
function fewFiles(project: InPlace, { paths, sources, onSurvey }: Batch): string[] {
  const isWork = (path: string): boolean => isInScope(project.scope, path) && mayHaveHoles(sources.texts.get(path)!);
  return onSurvey && paths.length <= project.jobs ? paths.filter(isWork) : [];
}

/** Adds each file's survey to `surveys` as it ends. A file that kills Lean or hangs it does not hold up the others. */
export async function surveyAll(project: InPlace, batch: Batch, surveys: Map<string, FileSurvey>): Promise<void> {
  const { paths, sources, fileContexts } = batch;
  let { otherGoals: count, leanHasWorked } = batch;
  const unfinished = new Map<string, InfrastructureError>();
  let unstarted = 0;
  const sought = paths.some((path) => mayHaveHoles(sources.texts.get(path)!)) ? 'holes' : 'errors';
  if (paths.length > 0) project.report(`Looking for ${sought} in ${someFiles(paths)}`, 'routine');
  const order = inWarmOrder(paths, (path) => fileContexts.get(path)!.depth, sources);
  const few = fewFiles(project, batch);
  const add = async (path: string): Promise<void> => {
    try {
      const survey = await surveyFile(project, sources, path, fileContexts.get(path)!.importsKey, few.includes(path));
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
  // The survey meets the same fault, and reports it.
  const prepared = Promise.all(few.map((path) => project.workspace.prepare(sources, path))).catch(() => []);
  const texts = new Map(paths.map((path) => [path, sources.texts.get(path)!]));
  if (paths.length > 0) batch.onSurvey?.({ texts, few: prepared });
  await pMap(order, add, { concurrency: project.jobs }).finally(() => prepared);
  for (const [path, error] of unfinished) {
    if (!leanHasWorked) throw error;
    project.givenUp.add(fileContexts.get(path)!.key);
    surveys.set(path, { ...EMPTY_SURVEY, problem: error.message, gap: 'unfinished' });
  }
}
