import { join } from 'node:path';
import { UsageError } from '../core/errors.js';
import { normalise } from '../core/leanText/source.js';
import type { Tree } from '../git/tree.js';
import { LAKEFILES } from '../lake/root.js';
import type { Layout, Store } from '../layout/layout.js';
import { digest, readIfThere } from '../tools/files.js';
import type { Clone } from './clone.js';

/** The files that fix the toolchain and dependencies. A pod builds with those in its own clone. */
const SETUP = ['lean-toolchain', 'lake-manifest.json', ...LAKEFILES];

const normalised = (text: string | undefined): string | undefined => text && normalise(text).trim();

/** A hash of the toolchain, options and dependencies that a commit is built with. */
async function setupStamp(tree: Tree): Promise<string> {
  return digest(await Promise.all(SETUP.map(async (path) => normalised(await tree.read(path)))));
}

/** Refuses a clone whose setup differs from the branch's, unless only by the operator's uncommitted edits. */
async function checkSetup(tree: Tree, root: string, clone: Clone): Promise<void> {
  for (const path of SETUP) {
    const wanted = normalised(await tree.read(path));
    if (wanted === undefined || wanted === normalised(await readIfThere(join(root, path)))) continue;
    if (wanted === normalised(await clone(['cat-file', 'blob', `HEAD:${path}`]))) continue;
    throw new UsageError(
      `The remote's ${path} is not the one in ${root}. Run \`git pull\` there, build its dependencies, and start again.`,
    );
  }
}

interface RemoteLayoutOptions {
  root: string;
  clone: Clone;
  store: Store;
  sync(): Promise<void>;
}

/** The queue layout over a remote's branch. The working tree is neither merged nor written: `git pull` does that. */
export function remoteLayout(queue: Layout, { root, clone, store, sync }: RemoteLayoutOptions): Layout {
  return {
    ...queue,
    sync,
    async open(goal) {
      const tree = await store.head();
      await checkSetup(tree, root, clone);
      const opened = await queue.open(goal);
      if (!opened) return undefined;
      const extra = { ...(opened.extra as object), setup: await setupStamp(tree) };
      // The queue's own hash of the context differs from pod to pod, and a cycle's steps run on any of them.
      return { ...opened, extra, context: digest(extra) };
    },
    async statusOf(tree, result) {
      const status = await queue.statusOf!(tree, result);
      const { setup } = (result.extra ?? {}) as { setup?: string };
      return status === 'current' && setup !== (await setupStamp(tree)) ? 'outdated' : status;
    },
    async pendingChanges() {
      await sync();
      return { changes: [], revoked: [] };
    },
  };
}
