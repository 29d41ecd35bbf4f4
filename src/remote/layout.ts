import { digest } from '../tools/files.js';
import type { Layout, Store } from '../layout/layout.js';
import type { Clone } from './clone.js';
import { checkSetup, setupStamp } from './setup.js';

interface Parts {
  root: string;
  clone: Clone;
  store: Store;
  sync(): Promise<void>;
}

/** The queue layout over a remote's branch. The working tree is neither merged nor written: `git pull` does that. */
export function remoteLayout(queue: Layout, { root, clone, store, sync }: Parts): Layout {
  return {
    ...queue,
    sync,
    async open(goal) {
      const tree = await store.head();
      await checkSetup(tree, root, clone);
      const opened = await queue.open(goal);
      if (!opened) return undefined;
      const extra = { ...(opened.extra as object), setup: await setupStamp(tree) };
      // The queue's own context depends on the times of this pod's build, and a cycle's steps run on any pod.
      return { ...opened, extra, context: digest(extra) };
    },
    async statusOf(tree, result) {
      const status = await queue.statusOf!(tree, result);
      const { setup } = (result.extra ?? {}) as { setup?: string };
      return status === 'current' && setup !== (await setupStamp(tree)) ? 'outdated' : status;
    },
    async settle() {
      await sync();
      return { changes: [], revoked: [] };
    },
  };
}
