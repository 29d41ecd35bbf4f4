import type { Draft, Tree } from './tree.js';
import { asFolder, blobId } from './trees.js';

/** Writes held in memory over a commit. */
export interface PendingDraft extends Draft {
  base: string | undefined;
  /** It starts with no file, whatever its base holds. */
  replacesAll?: boolean;
  /** A path with no text is removed. */
  edits: ReadonlyMap<string, string | undefined>;
}

function checked(path: string): string {
  if (/(?:^|\/)(?:\.{0,2}|\.git)(?:\/|$)|\0/.test(path)) {
    throw new RangeError(`${JSON.stringify(path)} is not a path inside the repository.`);
  }
  return path;
}

export function draftOver(tree: Tree, base: string | undefined): PendingDraft {
  const edits = new Map<string, string | undefined>();
  return {
    base,
    edits,
    read: async (path) => (edits.has(path) ? edits.get(path) : tree.read(path)),
    async list(folder, prefix = '') {
      const paths = new Set(await tree.list(folder, prefix));
      const start = asFolder(folder) + prefix;
      for (const [path, text] of edits) {
        if (text === undefined) paths.delete(path);
        else if (path.startsWith(start)) paths.add(path);
      }
      return [...paths].sort();
    },
    async ids(folder) {
      const ids = await tree.ids(folder);
      for (const [path, text] of edits) {
        if (text === undefined) ids.delete(path);
        else if (path.startsWith(asFolder(folder))) ids.set(path, blobId(text));
      }
      return ids;
    },
    write: (path, text) => void edits.set(checked(path), text),
    remove: (path) => void edits.set(checked(path), undefined),
  };
}
