import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import { readMeta } from '../board/database/meta.js';
import type { Board } from '../board/schema.js';
import { draftOver, type PendingDraft } from '../git/draft.js';
import type { Repo } from '../git/index.js';
import { runGit } from '../git/run.js';
import type { Tree } from '../git/tree.js';
import type { IndexedStore } from '../layout/store.js';
import { RESULT_FOLDERS } from '../queue/paths.js';
import { STATE, type State } from '../queue/state.js';
import type { Mirror } from './mirror.js';

/** A store whose history is the remote's. A write that the remote does not take leaves nothing behind. */
export interface RemoteStore extends IndexedStore {
  /** A commit as the queue layout expects to read it. */
  tree(commit: string): Tree;
}

/** Sends a draft towards the target branch. False when the branch has moved, and the draft must be made again. */
type Send = (draft: PendingDraft, message: string) => Promise<boolean>;

const OUTSIDE_SOURCES = new Set([...RESULT_FOLDERS, 'packages']);

/** Without a remote the queue layout keeps a file that lists the other Lean sources. With one, it is computed. */
async function stateFile(repo: Repo, commit: string): Promise<string> {
  const top = (await runGit(['ls-tree', '-z', '--name-only', commit], repo)).split('\0');
  const names = top.filter((name) => name !== '' && !name.startsWith('.') && !OUTSIDE_SOURCES.has(name));
  const below = await Promise.all(names.map((name) => repo.tree(commit).list(name)));
  const otherSources = [...names, ...below.flat()].filter((path) => path.endsWith('.lean')).sort();
  return JSON.stringify({ otherSources } satisfies State);
}

export function remoteStore(board: Board, mirror: Mirror, send: Send): RemoteStore {
  const { repo } = mirror;
  const serially = pLimit(1);
  const states = new LRUCache<string, string>({
    max: 4,
    ignoreFetchAbort: true,
    fetchMethod: (commit) => stateFile(repo, commit),
  });
  function tree(commit: string): Tree {
    const real = repo.tree(commit);
    return { ...real, read: (path) => (path === STATE ? states.fetch(commit) : real.read(path)) };
  }
  return {
    tree,
    head: async () => tree(await mirror.head()),
    hasHistory: async () => (await readMeta(board, 'commit')) !== undefined,
    catchUp: async () => void (await mirror.refresh()),
    write: (message, change) =>
      serially(async () => {
        for (;;) {
          const base = await mirror.head();
          const draft = draftOver(tree(base), base);
          const value = await change(draft);
          if (await send(draft, message)) return value;
        }
      }),
  };
}
