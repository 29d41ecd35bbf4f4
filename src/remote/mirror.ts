import { readMeta } from '../board/database/meta.js';
import type { Board } from '../board/schema.js';
import { UsageError } from '../core/errors.js';
import { coalesced } from '../core/coalesce.js';
import type { PendingDraft } from '../git/draft.js';
import type { Repo } from '../git/index.js';
import { runGit } from '../git/run.js';
import { indexCommit, type FactReader } from '../layout/store.js';
import type { Address } from './address.js';
import type { Heads, Transport } from './transport.js';

/**
 * This pod's copy of the remote. Its head is the commit that the shared board has indexed, so no pod reads an older one.
 * The board never moves backwards, because `refresh` reads the board's commit first, and moves it only from that one.
 */
export interface Mirror {
  repo: Repo;
  /** The target branch. */
  branch: string;
  /** Lists the remote's branches, and brings the board up to the target branch. With no change, that is one `ls-remote`. */
  refresh(): Promise<Heads>;
  /** The remote's branches at the last refresh, if there has been one, with this process's pushes since. */
  knownHeads(): Heads | undefined;
  /** The board's commit, which is fetched if another pod made it. */
  head(): Promise<string>;
  /** Fetches a commit unless it is here. `slot` names the kind of branch that it is on: see `Transport.fetch`. */
  ensureCommit(commit: string, slot: string): Promise<void>;
  push: Transport['push'];
  /** Pushes a draft to the target branch, and indexes it. False when the branch had moved on without it. */
  pushDraft(draft: PendingDraft, message: string): Promise<boolean>;
}

interface MirrorOptions {
  repo: Repo;
  board: Board;
  reader: FactReader;
  transport: Transport;
  address: Address;
  branch: string;
}

export function openMirror({ repo, board, reader, transport, address, branch }: MirrorOptions): Mirror {
  let seen: Heads | undefined;

  async function ensureCommit(commit: string, slot: string): Promise<void> {
    if (await repo.has(commit)) return;
    try {
      await transport.fetch(commit, slot);
    } catch (error) {
      // Another process in this folder may have locked the slot's ref. The commit can have arrived all the same.
      if (!(await repo.has(commit))) throw error;
    }
    repo.tidy();
  }

  const refresh = coalesced(async (): Promise<Heads> => {
    for (;;) {
      const from = await readMeta(board, 'commit');
      const heads = (seen = await transport.heads());
      const to = heads.get(branch);
      if (to === undefined) {
        throw new UsageError(`${address.url} has no branch ${branch}. Push the queue there, or set UNSORRY_BRANCH.`);
      }
      await ensureCommit(to, 'target');
      if (from === to || (await indexCommit(repo, board, reader, from, to))) return heads;
      if ((await readMeta(board, 'commit')) === to) return heads;
    }
  });

  async function head(): Promise<string> {
    for (;;) {
      const commit = await readMeta(board, 'commit');
      if (commit !== undefined && (await repo.has(commit))) return commit;
      await refresh();
    }
  }

  async function pushDraft(draft: PendingDraft, message: string): Promise<boolean> {
    const { base } = draft;
    const commit = await repo.stage(draft, message);
    if (commit === undefined) return true;
    try {
      await transport.push(commit, branch);
    } catch (error) {
      const tip = (await refresh()).get(branch)!;
      if (tip === base) throw error;
      // The push may have arrived, and only its answer been lost.
      return (await runGit(['rev-list', '--max-count=1', commit, `^${tip}`, '--'], repo)).length === 0;
    }
    if (!(await indexCommit(repo, board, reader, base, commit))) await refresh();
    return true;
  }

  async function push(commit: string | undefined, to: string): Promise<void> {
    await transport.push(commit, to);
    const others = [...(seen ?? [])].filter(([name]) => name !== to);
    seen &&= new Map(commit ? [...others, [to, commit]] : others);
  }

  return { repo, branch, refresh, knownHeads: () => seen, head, ensureCommit, push, pushDraft };
}
