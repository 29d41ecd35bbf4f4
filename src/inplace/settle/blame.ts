import { withImports } from '../imports.js';
import type { Project } from '../project.js';
import type { Snapshot } from '../snapshot.js';
import { checkFile, type Fault } from './check.js';
import { byCommand, type Splice } from './plan.js';
import { versionWith } from './version.js';

/**
 * Finds the proof that first brings a fault about, by bisection. A proof uses only those before it, so every prefix of
 * the plan makes sense alone, as long as it does not end inside a `mutual` block.
 */
export async function blame(
  project: Project,
  snapshot: Snapshot,
  splices: Splice[],
  path: string,
  fault: Fault,
): Promise<Fault> {
  if (fault.kind === 'known' || fault.kind === 'unchecked') return fault;
  const seen = new Set(withImports(snapshot.graph, [path]));
  const imported = splices.filter(({ file }) => file !== path && seen.has(file));
  const [sound, suspects] =
    fault.kind === 'imports'
      ? [[], byCommand(imported)]
      : [imported, byCommand(splices.filter(({ file }) => file === path))];
  let { reason } = fault;
  let [passes, fails] = [0, suspects.length];
  while (fails - passes > 1) {
    const middle = (passes + fails) >>> 1;
    const version = await versionWith(snapshot, [...sound, ...suspects.slice(0, middle).flat()]);
    const found = await checkFile(project, snapshot, version, path);
    if (found?.kind === 'known' || found?.kind === 'unchecked') return found;
    if (found) [fails, reason] = [middle, found.reason];
    else passes = middle;
  }
  return { kind: 'known', blamed: [{ splice: suspects[fails - 1]!.at(-1)!, reason }] };
}
