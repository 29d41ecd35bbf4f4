import pLimit from 'p-limit';
import { readMeta } from '../board/database/meta.js';
import type { Board } from '../board/schema.js';
import type { Draft } from '../git/tree.js';
import type { IndexedStore } from '../layout/store.js';
import type { Mirror } from './mirror.js';
import type { View } from './view.js';

/** Sends a draft on its way to the target branch. False when the branch has moved, and the draft must be made again. */
export type Send = (draft: Draft, base: string, message: string) => Promise<boolean>;

export function byPush(mirror: Mirror): Send {
  return async (draft, base, message) => {
    const commit = await mirror.repo.stage(draft, message);
    return commit === undefined || mirror.advance(base, commit);
  };
}

/** A store whose history is the remote's. A write that the remote does not take leaves nothing behind. */
export function remoteStore(board: Board, mirror: Mirror, view: View, send: Send): IndexedStore {
  const inTurn = pLimit(1);
  return {
    head: async () => view.tree(await mirror.head()),
    hasHistory: async () => (await readMeta(board, 'commit')) !== undefined,
    catchUp: async () => void (await mirror.refresh()),
    write: (message, change) =>
      inTurn(async () => {
        for (;;) {
          const base = await mirror.head();
          const draft = view.draft(base);
          const value = await change(draft);
          if (await send(draft, base, message)) return value;
        }
      }),
  };
}
