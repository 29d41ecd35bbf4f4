import { readMeta } from '../board/database/meta.js';
import type { Board } from '../board/schema.js';
import { UsageError } from '../core/errors.js';
import { coalesced } from '../core/coalesce.js';
import type { Repo } from '../git/index.js';
import { indexCommit, type Reader } from '../layout/store.js';
import type { Address } from './address.js';
import type { Heads, Transport } from './transport.js';

/**
 * This pod's copy of the remote. It has no head of its own: the head is the commit that the board has indexed, so no
 * pod reads an older one. The board moves only from a commit that was read before the remote was, so never backwards.
 */
export interface Mirror {
  repo: Repo;
  /** The target branch. */
  branch: string;
  /** Looks at the remote, and brings the board up to the target branch. With no change, that is one `ls-remote`. */
  refresh(): Promise<Heads>;
  /** The remote's branches at the last look, if there has been one, with this process's pushes since. */
  seen(): Heads | undefined;
  /** The board's commit, which is fetched if another pod made it. */
  head(): Promise<string>;
  /** Makes sure that a commit of the remote is here. `slot` names the kind of branch that it is on. */
  obtain(commit: string, slot: string): Promise<void>;
  push: Transport['push'];
  /** Pushes a child of `base` to the target branch, and indexes it. False when the branch had moved on without it. */
  advance(base: string, commit: string): Promise<boolean>;
}

export interface MirrorParts {
  repo: Repo;
  board: Board;
  reader: Reader;
  transport: Transport;
  address: Address;
  branch: string;
}

export function openMirror({ repo, board, reader, transport, address, branch }: MirrorParts): Mirror {
  let seen: Heads | undefined;

  async function obtain(commit: string, slot: string): Promise<void> {
    if (await repo.has(commit)) return;
    try {
      await transport.fetch(commit, slot);
    } catch (error) {
      // Another process in this folder may have held the slot's ref, which is only a hint.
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
      await obtain(to, 'target');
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

  async function advance(base: string, commit: string): Promise<boolean> {
    try {
      await transport.push(commit, branch);
    } catch (error) {
      const tip = (await refresh()).get(branch)!;
      if (tip === base) throw error;
      // The push may have arrived, and only its answer been lost.
      return (await repo.git.run(['rev-list', '--max-count=1', commit, `^${tip}`, '--'])).length === 0;
    }
    if (!(await indexCommit(repo, board, reader, base, commit))) await refresh();
    return true;
  }

  async function push(commit: string | undefined, to: string): Promise<void> {
    await transport.push(commit, to);
    const others = [...(seen ?? [])].filter(([name]) => name !== to);
    seen &&= new Map(commit ? [...others, [to, commit]] : others);
  }

  return { repo, branch, refresh, seen: () => seen, head, obtain, push, advance };
}
