import { rename, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { chunks } from '../board/database/chunks.js';
import { withLock } from '../tools/lock.js';
import { warnOnce } from '../tools/timers.js';
import type { Draft, Tree } from './tree.js';
import { draftOver, importStream, type PendingDraft } from './draft.js';
import { openObjects } from './objects.js';
import { runGit } from './run.js';
import { asFolder, openTrees } from './treeCache.js';
import { BRANCH, compact, create } from './maintenance.js';
import { changedOnDisk } from './workTree.js';

const EMPTY_TREE = '4b825dc642cb6eb9a060e54bf8d69288fbee4904';

export type Committed = { kind: 'committed'; commit: string } | { kind: 'unchanged' } | { kind: 'raced' };

/** The swarm's own bare repository, which has one branch. No commit means the empty repository. */
export interface Repo {
  head(): Promise<string | undefined>;
  /** Whether it holds this commit, which it may not if it was deleted and made again. */
  has(commit: string): Promise<boolean>;
  tree(commit: string | undefined): Tree;
  draft(commit: string | undefined): Draft;
  /** A draft with no file in it, which becomes this commit's child. */
  emptyDraft(commit: string): Draft;
  /** Commits a draft of this repository, unless the branch has moved since the draft's commit. */
  commit(draft: Draft, message: string): Promise<Committed>;
  /** Makes a draft a commit that is on no branch, with any further parents. Nothing when it changes nothing. */
  stage(draft: Draft, message: string, parents?: string[]): Promise<string | undefined>;
  /** Merges packs in the background, once there are many. */
  tidy(): void;
  gitDir: string;
  /** The wanted files that differ between two commits. One with no text was removed. */
  changes(
    from: string | undefined,
    to: string,
    wanted: (path: string) => boolean,
  ): AsyncIterable<{ path: string; text: string | undefined }>;
  close(): Promise<void>;
}

export async function openRepo(stateDir: string, report: (line: string) => void): Promise<Repo> {
  const gitDir = join(resolve(stateDir), 'repo');
  await create(gitDir);
  const objects = openObjects(gitDir);
  const trees = openTrees(objects);
  let upkeep: Promise<void> | undefined;

  const head = async (): Promise<string | undefined> => (await objects.get(BRANCH))?.id;
  const textOf = async (id: string | undefined): Promise<string | undefined> =>
    id && (await trees.content(id)).toString();
  const tree = (commit: string | undefined): Tree => ({
    read: async (path) => (/[^/]$/.test(path) ? textOf(await trees.find(commit, path)) : undefined),
    list: async (below, prefix) => [...(await trees.list(commit, below, prefix)).keys()].sort(),
    ids: (below) => trees.list(commit, below),
    async changedOnDisk(below, root) {
      const id = await trees.find(commit, asFolder(below));
      return id === undefined ? undefined : changedOnDisk(gitDir, id, root);
    },
  });

  const warn = warnOnce(report, `The packs in ${gitDir} could not be merged`);

  async function tidy(): Promise<void> {
    // The reader holds merged packs open until it restarts. A failure here loses nothing, and the next commit retries.
    if (await compact(gitDir).catch(warn)) await objects.close();
    upkeep = undefined;
  }

  async function stage(draft: PendingDraft, message: string, parents: string[] = []): Promise<string | undefined> {
    const input = await importStream(trees, draft, message, parents);
    if (!input) return undefined;
    const id = (await runGit(['fast-import', '--quiet', '--done'], { gitDir, input })).trim();
    upkeep ??= tidy();
    return id;
  }

  /**
   * The branch moves under a lock that the kernel holds. Git's own lock is a file, which looks the same whether its
   * writer has died or only stalled.
   */
  async function commit(draft: PendingDraft, message: string): Promise<Committed> {
    if ((await head()) !== draft.base) return { kind: 'raced' };
    const id = await stage(draft, message);
    if (id === undefined) return { kind: 'unchanged' };
    return withLock(`${gitDir}.lock`, async () => {
      if ((await head()) !== draft.base) return { kind: 'raced' };
      // Written beside the repository, since git would read a temporary file in `refs` as a branch.
      await writeFile(`${gitDir}.head`, `${id}\n`, { flush: true });
      await rename(`${gitDir}.head`, join(gitDir, BRANCH));
      return { kind: 'committed', commit: id };
    });
  }

  return {
    head,
    has: async (id) => /^[0-9a-f]{40}$/.test(id) && (await objects.get(id)) !== undefined,
    tree,
    draft: (base) => draftOver(tree(base), base),
    emptyDraft: (base) => ({ ...draftOver(tree(undefined), base), replacesAll: true }),
    commit,
    stage,
    tidy: () => void (upkeep ??= tidy()),
    gitDir,
    async *changes(from, to, wanted) {
      if (from === to) return;
      const range = [from ?? EMPTY_TREE, to];
      const listing = await runGit(['diff-tree', '-r', '-z', '--no-renames', ...range, '--'], { gitDir });
      const found = [...listing.matchAll(/ (\w+) (\w)\0([^\0]+)\0/g)].filter((match) => wanted(match[3]!));
      for (const part of chunks(found)) {
        const batch = part.map(async ([, id, status, path]) => ({
          path: path!,
          text: await textOf(status === 'D' ? undefined : id),
        }));
        yield* await Promise.all(batch);
      }
    },
    async close() {
      await upkeep;
      await objects.close();
    },
  };
}
