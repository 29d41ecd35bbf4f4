import type { Diagnostic, Survey } from '../../core/goal/declaration.js';
import { InfrastructureError, UsageError } from '../../core/errors.js';
import type { LeanFile } from '../../core/goal/workpiece.js';
import { BrokenImport } from '../../lake/workspace.js';
import type { Project } from '../project.js';
import type { FileSurvey, Snapshot } from '../snapshot.js';
import { errorsOf, prepare } from '../survey.js';
import type { Splice } from './plan.js';
import { spliceAt, type Spliced, type Version } from './version.js';

export interface Blame {
  splice: Splice;
  reason: string;
}

/**
 * - `imports`, `own`: some proof breaks the file, in one of its imports or in the file itself.
 * - `known`: these proofs do.
 * - `unchecked`: Lean could not finish the file, which is no evidence about any proof.
 */
export type Fault = { kind: 'imports' | 'own' | 'unchecked'; reason: string } | { kind: 'known'; blamed: Blame[] };

const firstLine = (text: string): string => text.trim().split('\n', 1)[0]!;

async function currentSurvey(snapshot: Snapshot, path: string): Promise<FileSurvey | undefined> {
  return snapshot.isCurrent(path) ? snapshot.survey(path) : undefined;
}

/** Nothing when the file had a broken import already, and so has nothing to lose. */
async function errorsBefore(project: Project, snapshot: Snapshot, path: string): Promise<Diagnostic[] | undefined> {
  const known = await currentSurvey(snapshot, path);
  if (known?.module !== undefined) return known.errors;
  const file = await prepare(project, await snapshot.sources(), path);
  return file instanceof BrokenImport ? undefined : errorsOf(await project.gate.survey(file));
}

async function newError(
  project: Project,
  snapshot: Snapshot,
  path: string,
  survey: Survey,
): Promise<Diagnostic | undefined> {
  const errors = errorsOf(survey);
  const before = errors.length === 0 ? undefined : await errorsBefore(project, snapshot, path);
  const places = new Set(before?.map(({ span }) => span.start));
  return before && errors.find(({ span }) => !places.has(span.start));
}

async function checkProofs(
  project: Project,
  original: LeanFile,
  finished: string,
  spliced: Spliced,
): Promise<Fault | undefined> {
  const { path } = original;
  const verdict = await project.gate.file(original, finished);
  if (verdict.kind === 'unchecked') return verdict;
  if (verdict.kind === 'rejected') return { kind: 'own', reason: `it breaks ${path}: ${firstLine(verdict.reason)}` };

  const warned = verdict.warnings.map(({ span, message }) => ({
    splice: spliceAt(spliced, span.start),
    reason: `it adds a warning to ${path}: ${firstLine(message)}`,
  }));
  const blamed = warned.filter((blame): blame is Blame => blame.splice !== undefined);
  if (blamed.length > 0) return { kind: 'known', blamed };
  if (warned[0]) return { kind: 'own', reason: warned[0].reason };

  const rests = new Map(verdict.filled.map(({ index, restsOn }) => [index, restsOn]));
  // Later proofs may only be leaning on the first that falls short.
  const splice = spliced.splices.find(
    ({ goal, standing }) => standing !== 'conditional' && rests.get(goal.index)?.length !== 0,
  );
  return (
    splice && { kind: 'known', blamed: [{ splice, reason: `it still rests on a \`sorry\` in the finished ${path}` }] }
  );
}

async function findFault(
  project: Project,
  snapshot: Snapshot,
  version: Version,
  path: string,
): Promise<Fault | undefined> {
  const spliced = version.changed.get(path);
  // An importer that Lean could not go through before has nothing to lose.
  if (!spliced && (await currentSurvey(snapshot, path))?.problem !== undefined) return undefined;
  const importsChanged = version.standings.get(path)!.setting !== snapshot.standings.get(path)!.setting;
  const file = await prepare(project, importsChanged ? version.sources : version.base, path).catch((error: unknown) => {
    // Nor has one outside the scope that needs a dependency which the user has not built.
    if (spliced || !(error instanceof UsageError)) throw error;
  });
  if (!file) return undefined;
  if (file instanceof BrokenImport) {
    const fault: Fault = { kind: 'imports', reason: `it breaks an import of ${path}: ${firstLine(file.message)}` };
    if (!((await prepare(project, version.base, path)) instanceof BrokenImport)) return fault;
    return spliced && { kind: 'unchecked', reason: file.message };
  }
  const original = { ...file, text: version.base.texts.get(path)! };
  // The gate forgives the errors of the original, so those that new imports cause in it are looked for first.
  const error = importsChanged && (await newError(project, snapshot, path, await project.gate.survey(original)));
  if (error) return { kind: 'imports', reason: `it breaks ${path}:${error.line}: ${firstLine(error.message)}` };
  return spliced && checkProofs(project, original, version.sources.texts.get(path)!, spliced);
}

/** Checks one file as it would be in this version of the project. */
export function checkFile(...request: Parameters<typeof findFault>): Promise<Fault | undefined> {
  return findFault(...request).catch((error: unknown) => {
    if (!(error instanceof InfrastructureError) || error.fatal) throw error;
    return { kind: 'unchecked', reason: error.message };
  });
}
