import { join } from 'node:path';
import { provedDeclarations } from '../board/goals/overview.js';
import { UsageError } from '../core/errors.js';
import type { Diagnostic } from '../core/goal/declaration.js';
import type { LeanFile, Workpiece } from '../core/goal/workpiece.js';
import { headerKey } from '../core/leanText/header.js';
import { byteOrderMarkError, checkSize, normalise } from '../core/leanText/source.js';
import { withImports } from '../inplace/contexts.js';
import type { DiskFile } from '../inplace/disk.js';
import { identify } from '../inplace/goals.js';
import { filePath } from '../inplace/snapshot.js';
import { errorsOf } from '../inplace/survey.js';
import { BrokenImport } from '../lake/workspace.js';
import { settingKey } from '../lean/launch.js';
import type { WarmProject } from './project.js';

/** A declaration with holes, in one text of its file. */
export interface FileGoal {
  warm: WarmProject;
  /** The id that `status` gives it, once that text is on disk. */
  id: string;
  /** A hash of all that a verdict on it depends on. It means nothing to another process. */
  context: string;
  piece: Workpiece;
}

export interface SurveyedFile {
  warm: WarmProject;
  file: LeanFile;
  /** In the order of their ends, with those that must be left alone. */
  goals: FileGoal[];
  errors: Diagnostic[];
}

export interface ReadOptions {
  /** Stands in for what is on disk, where there may be no such file yet. */
  text?: string | undefined;
  /** The text holds a caller's Lean, so it is elaborated only in the sandbox. */
  untrusted?: boolean;
  /** Lean stops after the last command that starts before this offset. */
  upTo?: number;
  signal?: AbortSignal | undefined;
}

function savedText(path: string, saved: DiskFile | undefined): string {
  if (!saved) throw new UsageError(`${path} is not one of the project's Lean files.`);
  if (saved.kind === 'unreadable') throw new UsageError(saved.problem);
  const problem = byteOrderMarkError(saved.raw);
  if (problem) throw new UsageError(`${path}:${problem}`);
  return saved.text;
}

/** Stands for a file's build settings and imports, and for the opening of its project. */
export function settingOf({ warm, file }: Pick<SurveyedFile, 'warm' | 'file'>): string {
  return `${warm.opening} ${file.path} ${settingKey({ ...file, untrusted: false })}`;
}

/** Each save of an import would otherwise leave a set of processes that nothing can use, until the pools were full. */
async function retireOutdated({ prepared, gate, checker }: WarmProject, file: LeanFile, key: string): Promise<void> {
  const before = prepared.get(key);
  prepared.set(key, file);
  if (!before || settingKey(before) === settingKey(file)) return;
  const outdated = [before, { ...before, untrusted: true }];
  await Promise.all(outdated.flatMap((one) => [gate.retire(one), checker.retire(one)]));
}

/** A file made ready for Lean, with its imports as they are on disk now. `path` is from the project's root. */
export async function prepareFile(warm: WarmProject, path: string, options: ReadOptions): Promise<LeanFile> {
  const { sources, project, context } = warm;
  const files = await sources.read();
  const text = options.text === undefined ? savedText(path, files.get(path)) : normalise(options.text);
  checkSize(Buffer.byteLength(text), join(project.root, path));
  if (options.untrusted) await context.tools.sandbox();
  const file = await project.workspace.prepare(sources.around(files, path, text), path).catch((cause: unknown) => {
    throw cause instanceof BrokenImport ? new UsageError(cause.message, { cause }) : cause;
  });
  await retireOutdated(warm, { ...file, text: '' }, `${path} ${headerKey(text)}`);
  return { ...file, text, untrusted: options.untrusted ?? false };
}

/** Finds a file's holes. The gate elaborates it again only from where it has changed, and nothing is stored. */
export async function surveyFile(warm: WarmProject, path: string, options: ReadOptions): Promise<SurveyedFile> {
  const file = await prepareFile(warm, path, options);
  const survey = await warm.gate.survey(file, options.signal, { upTo: options.upTo });
  if (!file.untrusted) warm.headers.set(headerKey(file.text), true);
  const provedNames = async (): Promise<Set<string>> =>
    provedDeclarations(warm.project.board, withImports((await warm.snapshot()).graph, [path]).map(filePath));
  const imports = settingOf({ warm, file });
  const goals = identify(path, file.text, imports, survey.declarations).map(({ id, context, declaration }) => {
    const piece: Workpiece = { file, target: declaration, premises: [], ancestors: [], provedNames };
    return { warm, id, context, piece };
  });
  return { warm, file, goals, errors: errorsOf(survey) };
}
