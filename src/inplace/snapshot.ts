import type { ConstantRef, Diagnostic } from '../core/goal/declaration.js';
import { Once } from '../tools/once.js';
import type { Draft, Tree } from '../git/tree.js';
import { rootOf } from '../records/index.js';
import type { Sources } from '../lake/workspace.js';
import { digest } from './digest.js';
import type { Goal } from './goals.js';
import { standings, type Graph, type Standing } from './imports.js';
import { readJson, writeJson } from './json.js';

export interface Entry {
  hash: string;
  imports: string[];
  /** It has no text in the snapshot. */
  unreadable?: boolean;
  /** Its last survey. That is out of date if the file has changed since, outside the scope of every command. */
  surveyed?: { key: string; module: string | undefined; goals: string[]; gap: FileSurvey['gap'] };
}

export interface Manifest {
  /** The version of the disk that it was made from. */
  version: string;
  configuration: string;
  files: Record<string, Entry>;
}

export interface FileSurvey {
  module: string | undefined;
  goals: Goal[];
  errors: Diagnostic[];
  /** Why Lean could not go through it. */
  problem?: string;
  /** `passed over`: it has no hole, and Lean was not asked about errors. `unfinished`: Lean died or hung on it. */
  gap?: 'passed over' | 'unfinished';
}

interface IndexedSurvey extends FileSurvey {
  byId: Map<string, Goal>;
  byConstant: Map<string, Goal>;
}

/** The user's sources as the repository has them, and the goals in them. */
export interface Snapshot {
  tree: Tree;
  /** Changes with the manifest. */
  revision: string | undefined;
  manifest: Manifest;
  graph: Graph;
  standings: ReadonlyMap<string, Standing>;
  isCurrent(file: string): boolean;
  sources(): Promise<Sources>;
  survey(file: string): Promise<IndexedSurvey | undefined>;
  /** The user's goal that this id is, or was split from. Nothing when that is gone. */
  find(id: string): Promise<{ file: string; goal: Goal } | undefined>;
  /** The declaration that holds this constant, as it is seen from a file. */
  holder(constant: ConstantRef, from: string): Promise<Goal | undefined>;
}

const MANIFEST = 'snapshot/manifest.json';
const REVISION = 'snapshot/revision';

export const sourcePath = (file: string): string => `source/${file}`;
export const surveyPath = (file: string): string => `surveys/${file}.json`;

export function writeManifest(draft: Draft, manifest: Manifest): void {
  writeJson(draft, MANIFEST, manifest);
  draft.write(REVISION, digest(manifest));
}

export function shapeOf(manifest: Manifest): Pick<Snapshot, 'graph' | 'standings'> {
  const graph = new Map(Object.entries(manifest.files).map(([file, entry]) => [file, entry.imports]));
  return { graph, standings: standings(graph, manifest.configuration, (file) => manifest.files[file]?.hash ?? '') };
}

async function readSurvey(tree: Tree, file: string): Promise<IndexedSurvey> {
  const survey = (await readJson<FileSurvey>(tree, surveyPath(file)))!;
  const constants = survey.goals.flatMap((goal) => goal.declaration.constants.map((name) => [name, goal] as const));
  return { ...survey, byId: new Map(survey.goals.map((goal) => [goal.id, goal])), byConstant: new Map(constants) };
}

async function readSources(tree: Tree, manifest: Manifest): Promise<Sources> {
  const files = Object.keys(manifest.files).filter((file) => !manifest.files[file]!.unreadable);
  const texts = await Promise.all(files.map(async (file) => [file, (await tree.read(sourcePath(file)))!] as const));
  return { name: 'base', texts: new Map(texts) };
}

/** Everything that is the same in all trees with one revision is read once, from whichever tree asks first. */
async function readRevision(first: Tree, revision: string | undefined): Promise<(tree: Tree) => Snapshot> {
  const manifest = (await readJson<Manifest>(first, MANIFEST)) ?? { version: '', configuration: '', files: {} };
  const shape = shapeOf(manifest);
  const entries = Object.entries(manifest.files);
  const fileOf = new Map(entries.flatMap(([file, { surveyed }]) => (surveyed?.goals ?? []).map((id) => [id, file])));
  const modules = new Map(entries.map(([file, { surveyed }]) => [surveyed?.module, file]));
  const surveys = new Once<IndexedSurvey>();
  const sources = new Once<Sources>();

  return (tree) => {
    const survey: Snapshot['survey'] = async (file) =>
      manifest.files[file]?.surveyed && surveys.get(file, () => readSurvey(tree, file));
    return {
      tree,
      revision,
      manifest,
      ...shape,
      survey,
      isCurrent: (file) => manifest.files[file]?.surveyed?.key === shape.standings.get(file)?.key,
      sources: () => sources.get('', () => readSources(tree, manifest)),
      async find(id) {
        const file = fileOf.get(rootOf(id));
        return file === undefined ? undefined : { file, goal: (await survey(file))!.byId.get(rootOf(id))! };
      },
      async holder({ module, constant }, from) {
        const file = manifest.files[from]?.surveyed?.module === module ? from : modules.get(module);
        return file === undefined ? undefined : (await survey(file))?.byConstant.get(constant);
      },
    };
  };
}

/** Reads snapshots, at the cost of one small file while the manifest stays the same. */
export function snapshotReader(): (tree: Tree) => Promise<Snapshot> {
  let latest: { revision: string | undefined; read: Once<(tree: Tree) => Snapshot> } | undefined;
  return async (tree) => {
    const revision = await tree.read(REVISION);
    if (!latest || latest.revision !== revision) latest = { revision, read: new Once() };
    return (await latest.read.get('', () => readRevision(tree, revision)))(tree);
  };
}
