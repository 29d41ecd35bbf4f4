import { LRUCache } from 'lru-cache';
import { readMeta } from '../board/database/meta.js';
import type { Board } from '../board/schema.js';
import { UsageError } from '../core/errors.js';
import { coalesced } from '../core/coalesce.js';
import { draftOver, type PendingDraft } from '../git/draft.js';
import type { Repo } from '../git/index.js';
import { runGit } from '../git/run.js';
import type { Tree } from '../git/tree.js';
import { indexCommit, type FactReader } from '../layout/store.js';
import { QUEUE_FOLDERS, STATE, type State } from '../queue/state.js';
import type { Heads, Transport } from './transport.js';

/** Without a remote the queue layout keeps a file that lists the other Lean sources. With one, it is computed. */
async function stateFile(repo: Repo, commit: string): Promise<string> {
  const top = (await runGit(['ls-tree', '-z', '--name-only', commit], repo)).split('\0');
  const names = top.filter((name) => name !== '' && !name.startsWith('.') && !QUEUE_FOLDERS.has(name));
  const below = await Promise.all(names.map((name) => repo.tree(commit).list(name)));
  const otherSources = [...names, ...below.flat()].filter((path) => path.endsWith('.lean')).sort();
  return JSON.stringify({ otherSources } satisfies State);
}

/**
 * This pod's copy of the remote. Its head is the commit that the shared board has indexed, so no pod reads an older one.
 * The board never moves backwards, because `refresh` reads the board's commit first, and moves it only from that one.
 */
export class Mirror {
  /** The remote's branches at the last refresh, if there has been one, with this process's pushes since. */
  heads: Heads | undefined;
  private readonly states = new LRUCache<string, string>({
    max: 4,
    ignoreFetchAbort: true,
    fetchMethod: (commit) => stateFile(this.repo, commit),
  });

  constructor(
    readonly repo: Repo,
    private readonly board: Board,
    private readonly reader: FactReader,
    private readonly transport: Transport,
    /** The target branch. */
    readonly branch: string,
  ) {}

  /** Lists the remote's branches, and brings the board up to the target branch. With no change, that is one `ls-remote`. */
  readonly refresh = coalesced(async (): Promise<Heads> => {
    const { repo, board, reader, transport, branch } = this;
    for (;;) {
      const from = await readMeta(board, 'commit');
      const heads = (this.heads = await transport.heads());
      const to = heads.get(branch);
      if (to === undefined) {
        const { url } = transport.origin.address;
        throw new UsageError(`${url} has no branch ${branch}. Push the queue there, or set UNSORRY_BRANCH.`);
      }
      await this.ensureCommit(to, 'target');
      if (from === to || (await indexCommit(repo, board, reader, from, to))) return heads;
      if ((await readMeta(board, 'commit')) === to) return heads;
    }
  });

  /** Fetches a commit unless it is here. `slot` names the kind of branch that it is on: see `Transport.fetch`. */
  async ensureCommit(commit: string, slot: string): Promise<void> {
    if (await this.repo.has(commit)) return;
    await this.transport.fetch(commit, slot).catch(async (error: unknown) => {
      // Another process in this folder may have locked the slot's ref. The commit can have arrived all the same.
      if (!(await this.repo.has(commit))) throw error;
    });
    this.repo.tidy();
  }

  /** The board's commit, which is fetched if another pod made it. */
  async head(): Promise<string> {
    for (;;) {
      const commit = await readMeta(this.board, 'commit');
      if (commit !== undefined && (await this.repo.has(commit))) return commit;
      await this.refresh();
    }
  }

  /** A commit as the queue layout expects to read it. */
  tree(commit: string): Tree {
    const real = this.repo.tree(commit);
    return { ...real, read: (path) => (path === STATE ? this.states.fetch(commit) : real.read(path)) };
  }

  async draft(): Promise<PendingDraft> {
    const base = await this.head();
    return draftOver(this.tree(base), base);
  }

  /** Pushes a draft to the target branch, and indexes it. False when the branch had moved on without it. */
  async pushDraft(draft: PendingDraft, message: string): Promise<boolean> {
    const { repo, branch } = this;
    const commit = await repo.stage(draft, message);
    if (commit === undefined) return true;
    try {
      await this.transport.push(commit, branch);
    } catch (error) {
      const tip = (await this.refresh()).get(branch)!;
      if (tip === draft.base) throw error;
      // The push may have arrived, and only its answer been lost.
      return (await runGit(['rev-list', '--max-count=1', commit, `^${tip}`, '--'], repo)).length === 0;
    }
    if (!(await indexCommit(repo, this.board, this.reader, draft.base, commit))) await this.refresh();
    return true;
  }

  async push(commit: string | undefined, to: string): Promise<void> {
    await this.transport.push(commit, to);
    const others = [...(this.heads ?? [])].filter(([name]) => name !== to);
    this.heads &&= new Map(commit ? [...others, [to, commit]] : others);
  }
}
