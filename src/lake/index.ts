import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { UsageError } from '../core/errors.js';
import type { LeanFile } from '../core/goal/workpiece.js';
import { parseHeader } from '../core/leanText/header.js';
import { digest } from '../tools/files.js';
import { Once } from '../tools/once.js';
import { requireSupported } from '../tools/version.js';
import { Builder } from './builder.js';
import type { Configuration } from './configuration.js';
import { findDependencies, MANIFESTS, type Dependency } from './dependencies.js';
import { Describer } from './describe.js';
import { Graph, importedModules, type Imports } from './graph.js';
import { listSources } from './list.js';
import { Resolver } from './resolve.js';
import { LAKEFILES, lakefileIn } from './root.js';
import { Scanner } from './stamps.js';
import { UserBuild } from './userBuild.js';
import type { Sources, Workspace, WorkspaceOptions } from './workspace.js';

/** The project's lakefile, manifest and dependencies, as they are on disk. */
interface Setup {
  dependencies: Dependency[];
  /** Stands for the lakefiles, the manifests and the toolchain file. */
  lakefilesStamp: string;
  /** Stands for those and the dependencies' sources. */
  stamp: string;
}

type Texts = Sources['texts'];

const namesByTexts = new WeakMap<Texts, string[]>();

/** Every module that some source imports, with `/` between the components of its name. */
function importedNames(texts: Texts): string[] {
  if (!namesByTexts.has(texts)) {
    const imports = [...texts.values()].flatMap((text) => parseHeader(text).imports);
    namesByTexts.set(texts, [...new Set(imports.map(({ name }) => name.join('/')))]);
  }
  return namesByTexts.get(texts)!;
}

/** Each step of a cycle reads these few small files, so it spares them Node's thread pool. */
const digestOf = (paths: string[]): string =>
  digest(paths.map((path) => (existsSync(path) ? readFileSync(path, 'utf8') : undefined)));

/** Does no work until it is asked. A map of texts must not change once it has been passed in. */
export function openWorkspace(given: WorkspaceOptions): Workspace {
  const options = { ...given, root: resolve(given.root), stateDir: resolve(given.stateDir) };
  const { root, tools } = options;
  const builder = new Builder(options);
  const scanner = new Scanner();
  const askers = new Once<{ describer: Describer; userBuild: UserBuild }>();
  const graphs = new WeakMap<Texts, Graph>();

  async function readSetup(): Promise<Setup> {
    const own = digestOf([...LAKEFILES, ...MANIFESTS, 'lean-toolchain'].map((file) => join(root, file)));
    const dependencies = lakefileIn(root) ? await findDependencies(options) : [];
    const present = dependencies.filter(({ lakefile }) => lakefile);
    const lakefiles = present.map(({ folder, lakefile }) => digestOf([join(folder, lakefile!)]));
    const sources = await Promise.all(present.map(async ({ folder }) => (await scanner.sources(folder)).stamp));
    return {
      dependencies,
      lakefilesStamp: digest([own, dependencies, lakefiles]),
      stamp: own + digest([...lakefiles, ...sources]),
    };
  }

  async function askLake(texts: Texts): Promise<{ configuration: Configuration; userBuild: UserBuild; stamp: string }> {
    const { dependencies, lakefilesStamp, stamp } = await readSetup();
    const { describer, userBuild } = await askers.get(lakefilesStamp, async () => {
      const toolchain = await tools.toolchain(root);
      requireSupported(toolchain);
      const describer = new Describer(options, toolchain, dependencies, lakefilesStamp);
      return { describer, userBuild: new UserBuild(options, describer.query, scanner) };
    });
    const isDescribed = graphs.get(texts)?.stamp === stamp;
    const configuration = await describer.configurationFor(isDescribed ? [] : [...texts.keys()]);
    return { configuration, userBuild, stamp };
  }

  async function prepare(sources: Sources, path: string): Promise<LeanFile> {
    const { texts } = sources;
    if (!texts.has(path)) throw new RangeError(`${path} is not among the ${sources.name} sources.`);
    const { configuration, userBuild, stamp } = await askLake(texts);
    const dependencies = await userBuild.dependencies(configuration, stamp, () => importedNames(texts));
    let graph = graphs.get(texts);
    if (
      graph?.resolver.configuration !== configuration ||
      graph.stamp !== stamp ||
      graph.dependencies !== dependencies
    ) {
      graph = new Graph(new Resolver(root, configuration, texts), dependencies, stamp);
      graphs.set(texts, graph);
    }
    let imports: Imports;
    try {
      imports = graph.importsOf(path);
    } catch (error) {
      if (error instanceof UsageError) await userBuild.askAgain();
      throw error;
    }
    const own = await userBuild.own(configuration, stamp, [...importedModules(imports)]);
    return builder.prepare({ graph, own }, configuration.sourceAt(path), imports);
  }

  async function importGraph(sources: Sources): Promise<Map<string, string[]>> {
    const resolver = new Resolver(root, (await askLake(sources.texts)).configuration, sources.texts);
    const own = (path: string): string[] =>
      resolver.importsOf(path).flatMap((found) => (found.kind === 'own' ? [found.source.path] : []));
    return new Map([...sources.texts.keys()].map((path) => [path, own(path)]));
  }

  return {
    listSources: () => listSources(root),
    async configurationStamp(recent) {
      if (!recent) scanner.forget();
      return (await readSetup()).stamp;
    },
    importGraph,
    prepare,
  };
}
