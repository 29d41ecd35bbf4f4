import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { UsageError } from '../core/errors.js';
import { printName } from '../core/leanText/header.js';
import { BrokenImport } from './workspace.js';
import type { Configuration } from './configuration.js';
import type { Dependency } from './dependencies.js';
import type { UnknownImport } from './graph.js';
import { loadLakefile } from './lakefile.js';
import { lakefileIn } from './root.js';
import type { Site } from './site.js';
import { sourcePath, targetsOf } from './targets.js';

async function provider(site: Site, configuration: Configuration, name: string[]): Promise<Dependency | undefined> {
  const { dependencies, toolchain } = configuration;
  const obvious = dependencies.find(({ folder }) => existsSync(`${join(folder, ...name)}.lean`));
  if (obvious) return obvious;
  for (const dependency of dependencies) {
    const { folder } = dependency;
    const lakefile = await loadLakefile(site, toolchain, folder);
    const targets = lakefile ? targetsOf(folder, lakefile).targets : [];
    if (targets.some((target) => target.holds(name) && existsSync(join(folder, sourcePath(target, name))))) {
      return dependency;
    }
  }
  return undefined;
}

/** Tells a dependency that is not built, which is a fault of the set-up, from a mistake in one file. */
export async function explain(site: Site, configuration: Configuration, unknown: UnknownImport): Promise<Error> {
  const { importer, module, message } = unknown;
  const mistake = new BrokenImport(
    `${importer}: unknown module '${printName(module)}'. Check the name, or add the package that has it to the lakefile.`,
  );
  const { dependencies, targets, toolchain } = configuration;
  const remedy = (packages: Dependency[]): string => {
    const cache = packages.some(({ name }) => name === 'mathlib') ? '`lake exe cache get` and ' : '';
    return `Run ${cache}\`lake build ${printName(module)}\` in ${site.root}.`;
  };
  const unbuilt = await provider(site, configuration, module);
  if (unbuilt)
    return new UsageError(
      `${message}, which the dependency ${unbuilt.name} has not built with Lean ${toolchain.version}. ${remedy([unbuilt])}`,
    );
  const absent = dependencies.filter(({ folder }) => !lakefileIn(folder));
  if (absent.length === 0 || targets.some((target) => target.holds(module))) return mistake;
  const names = absent.map(({ name }) => name).join(', ');
  return new UsageError(`${message}, and these dependencies have not been fetched: ${names}. ${remedy(absent)}`);
}
