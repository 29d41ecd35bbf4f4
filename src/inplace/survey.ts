import type { Survey } from '../core/goal/declaration.js';
import { headerKey } from '../core/leanText/header.js';
import type { LeanFile } from '../core/goal/workpiece.js';
import { byCodeUnits } from '../core/strings.js';
import { BrokenImport, type Sources } from '../lake/workspace.js';
import { identify } from './goals.js';
import type { Project } from './project.js';
import type { FileSurvey } from './snapshot.js';

export const NOTHING: FileSurvey = { module: undefined, goals: [], errors: [] };

/** The file made ready for Lean, or Lean's complaint about one of its imports. */
export async function prepare(project: Project, sources: Sources, file: string): Promise<LeanFile | BrokenImport> {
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
  project: Project,
  sources: Sources,
  path: string,
  setting: string,
): Promise<FileSurvey> {
  const file = await prepare(project, sources, path);
  if (file instanceof BrokenImport) return { ...NOTHING, problem: file.message };
  const survey = await project.gate.survey(file);
  const goals = identify(path, file.text, setting, survey.declarations);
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
