import { realpath, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { ignoreUsageError } from '../core/errors.js';
import { isWithin } from '../tools/files.js';
import { manifestPackages } from './dependencies.js';
import { listFolder } from './list.js';
import { findRoot } from './root.js';

/**
 * The path itself, unless it has no Lean file of its own, and then each Lake project below it that has one. A project
 * comes before those that it requires, since proofs written into a dependency put its build out of date. A checkout
 * that Lake made is left out, and so is whatever lies inside a queue.
 */
export async function findProjects(path: string, isQueue: (root: string) => boolean): Promise<string[]> {
  const root = await findRoot(path);
  if (isQueue(root) || !(await stat(path)).isDirectory()) return [path];
  const named = await realpath(path);
  const found: { folder: string; requires: number }[] = [];
  const checkouts: string[] = [];
  const visit = async (folder: string, project: string): Promise<void> => {
    if (folder !== named && checkouts.some((checkout) => isWithin(checkout, folder))) return;
    const { sources, projects } = await listFolder(folder);
    // A manifest that cannot be read is reported when its project is opened.
    const packages = (await manifestPackages(project).catch(ignoreUsageError)) ?? [];
    checkouts.push(...packages.flatMap(({ checkout }) => checkout ?? []));
    if (sources.length > 0) found.push({ folder, requires: packages.length });
    if (!isQueue(project)) for (const inner of projects) await visit(join(folder, inner), join(folder, inner));
  };
  await visit(named, root);
  if (found.every(({ folder }) => folder === named)) return [path];
  // A manifest lists indirect dependencies too, so it is longer than that of any project in it.
  return found.sort((a, b) => b.requires - a.requires).map(({ folder }) => folder);
}
