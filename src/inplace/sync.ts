import { UsageError } from '../core/errors.js';
import { byteOrderMarkError } from '../core/leanText/source.js';
import { isInScope } from '../core/scope.js';
import type { Sources } from '../lake/workspace.js';
import type { SyncOptions } from '../layout/layout.js';
import { readPassedChecks } from './changes/passes.js';
import { withImports } from './contexts.js';
import { readDisk, textsOf, type Disk } from './disk.js';
import { merge } from './merge.js';
import type { InPlace } from './project.js';
import { recheckResults } from './recheck.js';
import { importStructure, SURVEY_FORMAT, type FileSurvey, type Manifest, type Snapshot } from './snapshot.js';
import { EMPTY_SURVEY, mayHaveHoles, surveyAll } from './survey.js';

/** Up to this many files in scope, those with no hole are elaborated too, so that their errors are reported. */
export const SMALL_SCOPE = 50;

function compiled(survey: FileSurvey | undefined): boolean {
  return survey?.errors.length === 0 && survey.problem === undefined && !survey.gap;
}

async function nextManifest(project: InPlace, disk: Disk, old: Manifest, sources: () => Sources): Promise<Manifest> {
  if (disk.version === old.version) return old;
  const graph = await project.workspace.importGraph(sources());
  const entries = [...disk.files].map(([path, { kind, hash }]) => {
    const unreadable = kind === 'unreadable' || undefined;
    return [path, { hash, imports: graph.get(path) ?? [], unreadable, surveyed: old.files[path]?.surveyed }] as const;
  });
  return { version: disk.version, configuration: disk.configuration, files: Object.fromEntries(entries) };
}

/** Surveys and commits what has changed. False when another process did so meanwhile. */
async function update(
  project: InPlace,
  disk: Disk,
  old: Snapshot,
  scoped: string[],
  { holesOnly, onSurvey }: SyncOptions,
): Promise<boolean> {
  let base: Sources | undefined;
  const sources = (): Sources => (base ??= { name: 'base', texts: textsOf(disk) });
  const manifest = await nextManifest(project, disk, old.manifest, sources);
  const { graph, fileContexts } = manifest === old.manifest ? old : importStructure(manifest);
  const wanted = withImports(graph, scoped).filter((path) => disk.files.has(path));
  const wantsErrors = (path: string): boolean =>
    !holesOnly && scoped.length <= SMALL_SCOPE && isInScope(project.scope, path);
  const isDue = (path: string): boolean => {
    const { surveyed } = manifest.files[path]!;
    if (surveyed?.key !== fileContexts.get(path)!.key) return true;
    if (surveyed.format !== SURVEY_FORMAT && surveyed.goals.length > 0) return true;
    if (surveyed.gap === 'unfinished') return !project.givenUp.has(surveyed.key);
    return surveyed.gap === 'passed over' && wantsErrors(path);
  };
  const due = wanted.filter(isDue);
  if (manifest === old.manifest && due.length === 0) return true;

  const passedChecks = await readPassedChecks(old.tree);
  const surveys = new Map<string, FileSurvey>();
  const forLean: string[] = [];
  for (const path of due) {
    const file = disk.files.get(path)!;
    const isApplied = passedChecks[path]?.applied === fileContexts.get(path)!.key;
    if (file.kind === 'unreadable') surveys.set(path, { ...EMPTY_SURVEY, problem: file.problem });
    else if (byteOrderMarkError(file.text))
      surveys.set(path, { ...EMPTY_SURVEY, problem: byteOrderMarkError(file.text) });
    else if (mayHaveHoles(file.text)) forLean.push(path);
    else if (isApplied && compiled(await old.survey(path))) surveys.set(path, EMPTY_SURVEY);
    else if (wantsErrors(path)) forLean.push(path);
    else surveys.set(path, { ...EMPTY_SURVEY, gap: 'passed over' });
  }

  const known = wanted.flatMap((path) => (isDue(path) ? [] : manifest.files[path]!.surveyed!));
  const leanHasWorked = Object.values(old.manifest.files).some(({ surveyed }) => surveyed?.module !== undefined);
  const batch = { paths: forLean, sources: sources(), fileContexts, leanHasWorked, onSurvey };
  const otherGoals = known.reduce((sum, { goals }) => sum + goals.length, 0);
  const [outcome] = await Promise.allSettled([surveyAll(project, { ...batch, otherGoals }, surveys)]);
  // A fault in one file does not cost the surveys of the others.
  const merged = await project.store.write("Merge the user's files", async (draft) => {
    const current = await project.snapshot(draft);
    if (current.revision !== old.revision) return false;
    await merge(draft, current, { manifest, fileContexts, texts: sources().texts, surveys, passedChecks });
    return true;
  });
  if (outcome.status === 'rejected') throw outcome.reason;
  return merged;
}

/** Brings the repository up to the user's files. */
export async function sync(project: InPlace, options: SyncOptions = {}): Promise<void> {
  for (;;) {
    const old = await project.snapshot();
    const disk = await readDisk(project.root, project.workspace);
    const scoped = [...disk.files.keys()].filter((path) => isInScope(project.scope, path));
    if (scoped.length === 0) {
      const where = project.scope === '' ? project.root : `${project.root}/${project.scope}`;
      throw new UsageError(
        `There is no Lean source at ${where}. Name a .lean file, a folder of them or a Lake project.`,
      );
    }
    if (await update(project, disk, old, scoped, options)) return recheckResults(project);
  }
}
