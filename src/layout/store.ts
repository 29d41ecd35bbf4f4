import pLimit from 'p-limit';
import { indexFacts } from '../board/goals/indexFacts.js';
import { readMeta } from '../board/database/meta.js';
import type { Board } from '../board/schema.js';
import type { FactChange } from '../core/cycle/facts.js';
import type { Tree } from '../git/tree.js';
import type { Layout, Store } from './layout.js';
import type { Repo } from '../git/index.js';

/** How a layout's files become the board's facts. */
export interface FactReader extends Pick<Layout, 'holdsFact' | 'readFact' | 'jointFacts'> {
  /** Whether a goal exists only while a source file holds it. */
  needsPlace: boolean;
}

export interface IndexedStore extends Store {
  /** Brings the board up to the repository's head, as after a crash between a commit and its indexing. */
  catchUp(): Promise<void>;
  hasHistory(): Promise<boolean>;
}

/** Spares git a second reading of these files. */
function withTexts(tree: Tree, texts: Map<string, string | undefined>): Tree {
  return { ...tree, read: async (path) => (texts.has(path) ? texts.get(path) : tree.read(path)) };
}

/** Moves the board from one commit to another. Does nothing, and says so, if it is no longer at `from`. */
export async function indexCommit(
  repo: Repo,
  board: Board,
  reader: FactReader,
  from: string | undefined,
  to: string,
): Promise<boolean> {
  const base = from !== undefined && (await repo.has(from)) ? from : undefined;
  const changes: FactChange[] = [];
  const texts = new Map<string, string | undefined>();
  for await (const { path, text } of repo.changes(base, to, (path) => reader.holdsFact(path))) {
    texts.set(path, text);
    changes.push({ path, fact: text === undefined ? undefined : reader.readFact(path, text) });
  }
  const whole = base === undefined;
  const joint = (await reader.jointFacts?.(withTexts(repo.tree(to), texts), changes, whole)) ?? [];
  return indexFacts(board, { from, to, changes: [...changes, ...joint], whole, needsPlace: reader.needsPlace });
}

/** The single writer. Processes that share a repository are kept apart by its compare-and-swap, and the board's. */
export function openStore(repo: Repo, board: Board, reader: FactReader): IndexedStore {
  const serially = pLimit(1);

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
    catchUp: async () => void (await serially(index)),
    write: (message, change) =>
      serially(async () => {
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
