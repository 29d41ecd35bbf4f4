import pLimit from 'p-limit';
import { indexFacts, type FactChange } from '../board/indexFacts.js';
import { readMeta } from '../board/meta.js';
import type { Board } from '../board/schema.js';
import type { Layout, Store } from './layout.js';
import type { Repo } from './repo/index.js';

export interface Reader extends Pick<Layout, 'holdsFact' | 'readFact'> {
  needsPlace: boolean;
}

export interface IndexedStore extends Store {
  /** Brings the board up to the repository's head, as after a crash between a commit and its indexing. */
  catchUp(): Promise<void>;
  hasHistory(): Promise<boolean>;
}

/** Moves the board from one commit to another. Does nothing, and says so, if it is no longer at `from`. */
export async function indexCommit(
  repo: Repo,
  board: Board,
  reader: Reader,
  from: string | undefined,
  to: string,
): Promise<boolean> {
  const base = from !== undefined && (await repo.has(from)) ? from : undefined;
  const changes: FactChange[] = [];
  for await (const { path, text } of repo.changes(base, to, (path) => reader.holdsFact(path))) {
    changes.push({ path, fact: text === undefined ? undefined : reader.readFact(path, text) });
  }
  return indexFacts(board, { from, to, changes, whole: base === undefined, needsPlace: reader.needsPlace });
}

/** The single writer. Processes that share a repository are kept apart by its compare-and-swap, and the board's. */
export function openStore(repo: Repo, board: Board, reader: Reader): IndexedStore {
  const inTurn = pLimit(1);

  async function index(): Promise<string | undefined> {
    for (;;) {
      // In this order, the board can be behind the head that is read, and never ahead of it.
      const from = await readMeta(board, 'commit');
      const to = await repo.head();
      if (to === undefined || from === to) return to;
      if (await indexCommit(repo, board, reader, from, to)) return to;
    }
  }

  return {
    head: async () => repo.tree(await repo.head()),
    hasHistory: async () => (await repo.head()) !== undefined,
    catchUp: async () => void (await inTurn(index)),
    write: (message, change) =>
      inTurn(async () => {
        for (;;) {
          const draft = repo.draft(await index());
          const value = await change(draft);
          const { kind } = await repo.commit(draft, message);
          if (kind === 'committed') await index();
          if (kind !== 'raced') return value;
        }
      }),
  };
}
