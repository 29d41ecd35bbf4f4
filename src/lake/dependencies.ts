import { join, resolve } from 'node:path';
import { glob } from 'tinyglobby';
import * as z from 'zod';
import { UsageError } from '../core/errors.js';
import { parseName } from '../core/leanText/header.js';
import { normalise } from '../core/leanText/source.js';
import type { Toolchain } from '../core/goal/workpiece.js';
import { digest, fileStamp, readIfThere } from '../tools/files.js';
import { loadLakefile, NO_LAKEFILE, type Lakefile } from './lakefile.js';
import { lakefileIn } from './root.js';
import type { Site } from './site.js';

/** A package that the project requires, directly or not. Neither of its folders need exist. */
export interface Dependency {
  name: string;
  folder: string;
  /** Where its compiled modules are. */
  library: string;
}

/** An entry in a later file overrides one in an earlier file. */
export const MANIFESTS = ['lake-manifest.json', '.lake/package-overrides.json'];

const Manifest = z.object({
  packagesDir: z.string().nullish(),
  packages: z
    .array(z.object({ name: z.string(), dir: z.string().nullish(), subDir: z.string().nullish() }))
    .default([]),
});

export function libraryOf(folder: string, lakefile: Lakefile): string {
  return resolve(folder, lakefile.buildDir, lakefile.leanLibDir);
}

async function readManifest(path: string): Promise<z.infer<typeof Manifest>> {
  const text = await readIfThere(path);
  try {
    return Manifest.parse(JSON.parse(normalise(text ?? '{}')));
  } catch {
    throw new UsageError(
      `${path} is not a manifest that can be read. Restore it, or remove it and run \`lake update\`.`,
    );
  }
}

/** Changes when a dependency that is given by path is built again. The manifest pins any other by its commit. */
export async function localBuildStamp(root: string): Promise<string> {
  const manifests = await Promise.all(MANIFESTS.map((file) => readManifest(join(root, file))));
  const folders = manifests.flatMap(({ packages }) => packages.flatMap(({ dir }) => (dir ? [resolve(root, dir)] : [])));
  const modules = await Promise.all(folders.map((cwd) => glob('.lake/build/lib/**/*.olean', { cwd, absolute: true })));
  return digest(modules.flat().sort().map(fileStamp));
}

/** Reads where the dependencies are, and never fetches one. */
export async function findDependencies(site: Site, toolchain: Toolchain, lakefile: Lakefile): Promise<Dependency[]> {
  const folders = new Map<string, string>();
  const plain = (name: string): string => parseName(name).join('.');
  for (const file of MANIFESTS) {
    const { packagesDir, packages } = await readManifest(join(site.root, file));
    for (const { name, dir, subDir } of packages) {
      const checkout = join(packagesDir ?? lakefile.packagesDir, plain(name), subDir ?? '');
      folders.set(plain(name), resolve(site.root, dir ?? checkout));
    }
  }

  // A manifest lists what each of its packages requires. Until Lake has written one, that is for their lakefiles to say.
  const addUnlisted = async (parent: string, { require }: Lakefile): Promise<void> => {
    for (const { name, path } of require) {
      if (folders.has(plain(name))) continue;
      const folder = path ? resolve(parent, path) : resolve(site.root, lakefile.packagesDir, plain(name));
      folders.set(plain(name), folder);
      await addUnlisted(folder, (await loadLakefile(site, toolchain, folder)) ?? NO_LAKEFILE);
    }
  };
  await addUnlisted(site.root, lakefile);

  const dependencies: Dependency[] = [];
  for (const [name, folder] of folders) {
    // Lake takes a second for each lakefile, and hardly any moves its build.
    const file = lakefileIn(folder);
    const moved = file && /buildDir|leanLibDir/.test((await readIfThere(join(folder, file))) ?? '');
    const own = moved ? await loadLakefile(site, toolchain, folder) : undefined;
    dependencies.push({ name, folder, library: libraryOf(folder, own ?? NO_LAKEFILE) });
  }
  return dependencies;
}
