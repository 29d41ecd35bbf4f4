import { join } from 'node:path';
import { UsageError } from '../core/errors.js';
import { normalise } from '../core/leanText/source.js';
import { digest, readIfThere } from '../tools/files.js';
import type { Tree } from '../git/tree.js';
import { LAKEFILES } from '../lake/root.js';
import type { Clone } from './clone.js';

/** Lean and its libraries come from the pod's own clone, as these files there describe them. */
const SETUP = ['lean-toolchain', 'lake-manifest.json', ...LAKEFILES];

const plain = (text: string | undefined): string | undefined => text && normalise(text).trim();

/** Stands for the toolchain, options and dependencies that a commit is built with. */
export async function setupStamp(tree: Tree): Promise<string> {
  return digest(await Promise.all(SETUP.map(async (path) => plain(await tree.read(path)))));
}

/** A verdict from another Lean says nothing of the branch. The operator's uncommitted edits are taken as meant. */
export async function checkSetup(tree: Tree, root: string, clone: Clone): Promise<void> {
  for (const path of SETUP) {
    const wanted = plain(await tree.read(path));
    if (wanted === undefined || wanted === plain(await readIfThere(join(root, path)))) continue;
    if (wanted === plain(await clone(['cat-file', 'blob', `HEAD:${path}`]))) continue;
    throw new UsageError(
      `The remote's ${path} is not the one in ${root}. Run \`git pull\` there, build its dependencies, and start again.`,
    );
  }
}
