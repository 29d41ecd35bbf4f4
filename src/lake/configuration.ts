import { realpathSync, existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { UsageError } from '../core/errors.js';
import type { Toolchain } from '../core/goal/workpiece.js';
import { digest, isWithin, readIfThere } from '../tools/files.js';
import { requireSupported } from '../tools/version.js';
import { findDependencies, libraryOf, MANIFESTS, type Dependency } from './dependencies.js';
import { loadLakefile, NO_LAKEFILE } from './lakefile.js';
import { LAKEFILES } from './root.js';
import type { Site } from './site.js';
import { targetsOf, type Target } from './targets.js';

/** What Lake knows of the project. A plain folder is a package with no targets. */
export interface Configuration {
  toolchain: Toolchain;
  targets: Target[];
  /** For files that belong to no target. */
  loose: Target;
  dependencies: Dependency[];
  /** Where the user's own `lake build` puts the project's modules. */
  library: string;
  /** Where it records how it compiled each. */
  intermediates: string;
}

export async function configurationStamp(root: string): Promise<string> {
  const files = [...LAKEFILES, ...MANIFESTS, 'lean-toolchain'];
  return digest(await Promise.all(files.map((file) => readIfThere(join(root, file)))));
}

/** The sandbox shows what the configuration names, so someone else's must not be able to name the user's files. */
function checkReach(root: string, { targets, loose, dependencies }: Configuration): void {
  const real = (paths: string[]): string[] =>
    paths.filter((path) => existsSync(path)).map((path) => realpathSync(path));
  const native = real([loose, ...targets].flatMap(({ setting }) => [...setting.dynlibs, ...setting.plugins]));
  const stray =
    native.find((path) => !/\.(so|dylib)$/.test(path)) ??
    real(dependencies.map(({ library }) => library)).find(
      (path) => !/\/build\/lib(\/lean)?$/.test(path) && !isWithin(join(realpathSync(root), '.lake'), path),
    );
  if (stray) {
    throw new UsageError(
      `The Lake configuration in ${root} would show ${stray} to sandboxed code, and that is no Lake build. Remove the setting or link that leads there.`,
    );
  }
}

export async function loadConfiguration(site: Site): Promise<Configuration> {
  const toolchain = await site.tools.toolchain(site.root);
  requireSupported(toolchain);
  const lakefile = await loadLakefile(site, toolchain, site.root);
  const configuration = {
    toolchain,
    ...targetsOf(site.root, lakefile ?? NO_LAKEFILE),
    dependencies: lakefile ? await findDependencies(site, toolchain, lakefile) : [],
    library: libraryOf(site.root, lakefile ?? NO_LAKEFILE),
    intermediates: resolve(site.root, (lakefile ?? NO_LAKEFILE).buildDir, 'ir'),
  };
  if (site.untrusted) checkReach(site.root, configuration);
  return configuration;
}
