import { resolve } from 'node:path';
import type { LeanFile } from '../core/goal/workpiece.js';
import { Once } from '../tools/once.js';
import type { Sources, Workspace } from './workspace.js';
import { UserBuild } from './adopt.js';
import { Builder, type Version } from './builder.js';
import { configurationStamp, loadConfiguration, type Configuration } from './configuration.js';
import { localBuildStamp } from './dependencies.js';
import { Graph, UnknownImport } from './graph.js';
import { listSources } from './list.js';
import { Resolver } from './resolve.js';
import type { Site } from './site.js';
import { explain } from './unknown.js';

/** Does no work until it is asked. A map of texts must not change once it has been passed in. */
export function openWorkspace(options: Site): Workspace {
  const site = { ...options, root: resolve(options.root), stateDir: resolve(options.stateDir) };
  const builder = new Builder(site);
  const configurations = new Once<Configuration>();
  const versions = new WeakMap<Sources['texts'], Version>();

  async function versionOf({ texts }: Sources): Promise<Version> {
    const configuration = await configurations.get(await configurationStamp(site.root), () => loadConfiguration(site));
    const known = versions.get(texts);
    if (known?.configuration === configuration && known.graph.resolver.foreign.isCurrent()) return known;
    const graph = new Graph(new Resolver(site.root, configuration, texts), configuration.toolchain);
    const version = { configuration, graph, userBuild: site.untrusted ? undefined : new UserBuild(configuration) };
    versions.set(texts, version);
    return version;
  }

  async function prepare(sources: Sources, path: string): Promise<LeanFile> {
    if (!sources.texts.has(path)) throw new RangeError(`${path} is not among the ${sources.name} sources.`);
    const version = await versionOf(sources);
    const { graph } = version;
    try {
      return await builder.prepare(version, graph.resolver.sourceAt(path), graph.importsOf(path));
    } catch (error) {
      if (!(error instanceof UnknownImport)) throw error;
      // The next call looks again, since the user may build the dependency meanwhile.
      versions.delete(sources.texts);
      throw await explain(site, version.configuration, error);
    }
  }

  async function importGraph(sources: Sources): Promise<Map<string, string[]>> {
    const { resolver } = (await versionOf(sources)).graph;
    const own = (path: string): string[] =>
      resolver.importsOf(path).flatMap((found) => (found.kind === 'own' ? [found.path] : []));
    return new Map([...sources.texts.keys()].map((path) => [path, own(path)]));
  }

  return {
    listSources: () => listSources(site.root, site.stateDir),
    configurationStamp: async () => (await configurationStamp(site.root)) + (await localBuildStamp(site.root)),
    toolchain: () => site.tools.toolchain(site.root),
    importGraph,
    prepare,
  };
}
