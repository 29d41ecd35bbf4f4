import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import * as z from 'zod';
import { UsageError } from '../core/errors.js';
import { parseName } from '../core/leanText/header.js';
import { normalise } from '../core/leanText/source.js';
import { readIfThere } from '../tools/files.js';
import { readRequires } from './requires.js';
import { lakefileIn } from './root.js';
import type { WorkspaceOptions } from './workspace.js';

/** A package that the project requires, directly or not. */
export interface Dependency {
  /** As Lake prints it. */
  name: string;
  folder: string;
  /** Its lakefile's name. Absent if it has not been fetched, or is not at the revision that the manifest pins. */
  lakefile: string | undefined;
}

/** An entry in a later file overrides one in an earlier file. */
export const MANIFESTS = ['lake-manifest.json', '.lake/package-overrides.json'];

const optional = z.string().nullish();
const Entry = z.object({ name: z.string(), dir: optional, subDir: optional, rev: optional, configFile: optional });
type Entry = z.infer<typeof Entry>;
const Manifest = z.object({ packagesDir: optional, packages: z.array(Entry).default([]) });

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

/** Whether the user's next build would check out another commit. */
async function isAtOtherRevision(checkout: string, rev: string): Promise<boolean> {
  const read = async (file: string): Promise<string | undefined> =>
    (await readIfThere(join(checkout, '.git', file)))?.trim();
  const head = await read('HEAD');
  const commit = head?.startsWith('ref: refs/') ? await read(head.slice('ref: '.length)) : head;
  return commit !== undefined && commit !== rev;
}

const folderName = (name: string): string => parseName(name).join('.');

const DEFAULT_PACKAGES_DIR = '.lake/packages';

/** The manifests' entries, each with its folder. One that Lake fetches also has the folder of its git checkout. */
export async function manifestPackages(root: string): Promise<(Entry & { folder: string; checkout?: string })[]> {
  const manifests = await Promise.all(MANIFESTS.map((file) => readManifest(join(root, file))));
  return manifests
    .flatMap(({ packages }) => packages)
    .map((entry) => {
      if (entry.dir) return { ...entry, folder: resolve(root, entry.dir) };
      const checkout = resolve(root, manifests[0]!.packagesDir ?? DEFAULT_PACKAGES_DIR, folderName(entry.name));
      return { ...entry, folder: join(checkout, entry.subDir ?? ''), checkout };
    });
}

/** Reads where the dependencies are, and never fetches one. */
export async function findDependencies(options: WorkspaceOptions): Promise<Dependency[]> {
  const { root } = options;
  const found = new Map<string, Dependency>();
  for (const { name, folder, checkout, rev, configFile } of await manifestPackages(root)) {
    const isNamed = configFile && /^[^/]+\.(lean|toml)$/.test(configFile) && existsSync(join(folder, configFile));
    const lakefile = isNamed ? configFile : lakefileIn(folder);
    const isOutdated = checkout && rev && (await isAtOtherRevision(checkout, rev));
    found.set(folderName(name), { name, folder, lakefile: isOutdated ? undefined : lakefile });
  }

  const addRequires = async (parent: string): Promise<void> => {
    for (const { name, path } of await readRequires(options, parent)) {
      if (found.has(folderName(name))) continue;
      const folder = path ? resolve(parent, path) : resolve(root, DEFAULT_PACKAGES_DIR, folderName(name));
      found.set(folderName(name), { name, folder, lakefile: lakefileIn(folder) });
      await addRequires(folder);
    }
  };
  // Lake writes the manifest at the first build. Until then, the lakefiles say what is required.
  if (!existsSync(join(root, MANIFESTS[0]!))) await addRequires(root);
  return [...found.values()];
}
