import { randomUUID } from 'node:crypto';
import type { Draft, Tree } from './tree.js';
import { asFolder, blobId, type Trees } from './treeCache.js';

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

const quoted = (path: string): string => `"${path.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
const data = (text: string): string => `data ${Buffer.byteLength(text)}\n${text}`;

/**
 * The input to `git fast-import` that writes a draft as a commit on no branch, and prints its id. Nothing when the
 * draft changes nothing.
 */
export async function importStream(
  trees: Trees,
  { base, edits, replacesAll }: PendingDraft,
  message: string,
  otherParents: string[],
): Promise<Buffer | undefined> {
  const removals = replacesAll ? ['deleteall'] : [];
  const writes: string[] = [];
  for (const [path, text] of edits) {
    const id = text === undefined ? undefined : blobId(text);
    if (id === (await trees.find(replacesAll ? undefined : base, path))) continue;
    if (text === undefined) removals.push(`D ${quoted(path)}`);
    else writes.push(`M 100644 inline ${quoted(path)}`, data(text));
  }
  if (removals.length + writes.length === 0) return undefined;
  const lines = [
    'commit refs/staged\nmark :1',
    `committer unsorry <unsorry@localhost> ${Math.floor(Date.now() / 1000)} +0000`,
    // Without the id, two writers of one change in one second would make the same commit, and both would win.
    data(`${message.replaceAll('\0', '')}\n\nWrite-id: ${randomUUID()}\n`),
    ...(base ? [`from ${base}`] : []),
    ...otherParents.map((parent) => `merge ${parent}`),
    // Removals come first, so that a file can take a folder's place.
    ...removals,
    ...writes,
    '\nget-mark :1\nreset refs/staged\n\ndone',
  ];
  return Buffer.concat(lines.map((line) => Buffer.from(`${line}\n`)));
}
