import { LRUCache } from 'lru-cache';
import type { Draft, Tree } from '../git/tree.js';
import { RESULT_FOLDERS } from '../queue/paths.js';
import { STATE, type State } from '../queue/state.js';
import { draftOver } from '../git/draft.js';
import type { Repo } from '../git/index.js';

/** The remote's commits as the queue layout expects to read them. */
export interface View {
  tree(commit: string): Tree;
  draft(commit: string): Draft;
}

const OUTSIDE_SOURCES = new Set([...RESULT_FOLDERS, 'packages']);

/** The layout keeps a list of the other Lean sources in its repository. Here that is worked out, and never written. */
export function viewOf(repo: Repo): View {
  const states = new LRUCache<string, string>({
    max: 4,
    ignoreFetchAbort: true,
    async fetchMethod(commit) {
      const top = (await repo.git.run(['ls-tree', '-z', '--name-only', commit])).toString().split('\0');
      const names = top.filter((name) => name !== '' && !name.startsWith('.') && !OUTSIDE_SOURCES.has(name));
      const below = await Promise.all(names.map((name) => repo.tree(commit).list(name)));
      const otherSources = [...names, ...below.flat()].filter((path) => path.endsWith('.lean')).sort();
      return JSON.stringify({ stamp: '', otherSources } satisfies State);
    },
  });
  function tree(commit: string): Tree {
    const real = repo.tree(commit);
    return { ...real, read: (path) => (path === STATE ? states.fetch(commit) : real.read(path)) };
  }
  return { tree, draft: (commit) => draftOver(tree(commit), commit) };
}
