import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { InfrastructureError } from '../core/errors.js';
import type { Objects } from './objects.js';

const ID_BYTES = 20;
/** Each commit leaves a few trees that are never read again, so the count is bounded as well as the size. */
const CACHED = { max: 128, maxSize: 32 * 2 ** 20 };
/** A cycle reads its goal's few files at each step. */
const CACHED_FILES = { max: 4096, maxSize: 8 * 2 ** 20 };

/** A tree object as git stores it, with where each entry starts. Names are decoded only when they are looked at. */
interface Folder {
  bytes: Buffer;
  starts: number[];
}

/**
 * Reads files by path, from cached tree objects. Asked for a path, git unpacks its whole folder again each time, and
 * `ls-tree` costs a process for each folder that a commit changes. `docs/benchmarks.md` compares the three.
 */
export interface Trees {
  /** The id of the file at this path, or of the folder if it ends in a slash. */
  find(commit: string | undefined, path: string): Promise<string | undefined>;
  /** The id of each file below a folder, by path. */
  list(commit: string | undefined, folder: string, prefix?: string): Promise<Map<string, string>>;
  content(id: string): Promise<Buffer>;
}

function parse(bytes: Buffer): Folder {
  const starts = [];
  for (let at = 0; at < bytes.length; at += 1 + ID_BYTES) {
    starts.push(at);
    while (bytes[at] !== 0) at++;
  }
  return { bytes, starts };
}

/** A folder's name ends in a slash, which is how git sorts it. */
function entry({ bytes, starts }: Folder, index: number): { name: string; id: string } {
  const start = starts[index]!;
  const end = (starts[index + 1] ?? bytes.length) - ID_BYTES;
  const name = bytes.toString('utf8', bytes.indexOf(32, start) + 1, end - 1);
  const isFolder = bytes[start] === '4'.charCodeAt(0);
  return { name: isFolder ? `${name}/` : name, id: bytes.toString('hex', end, end + ID_BYTES) };
}

/** The entries whose names start with the prefix, in order. */
function* entriesFrom(folder: Folder, prefix: string): Generator<{ name: string; id: string }, undefined> {
  const wanted = Buffer.from(prefix);
  let [low, high] = [0, folder.starts.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (Buffer.from(entry(folder, middle).name).compare(wanted) < 0) low = middle + 1;
    else high = middle;
  }
  for (; low < folder.starts.length; low++) {
    const found = entry(folder, low);
    if (!found.name.startsWith(prefix)) return;
    yield found;
  }
}

export function openTrees(objects: Objects): Trees {
  async function read(id: string): Promise<Buffer> {
    const found = await objects.get(id);
    if (!found) throw new InfrastructureError(`The swarm's repository has no object ${id}.`);
    // A copy, since the reply may be a slice of many others.
    return Buffer.from(found.content);
  }

  const blobs = new LRUCache<string, Buffer>({ ...CACHED_FILES, sizeCalculation: ({ length }) => length + 1 });
  async function content(id: string): Promise<Buffer> {
    const bytes = blobs.get(id) ?? (await read(id));
    blobs.set(id, bytes);
    return bytes;
  }

  const cache = new LRUCache<string, Folder>({
    ...CACHED,
    sizeCalculation: ({ bytes }) => bytes.length + 1,
    fetchMethod: async (name) => parse(await read(name)),
    ignoreFetchAbort: true,
  });
  const load = async (name: string): Promise<Folder> => cache.get(name) ?? (await cache.forceFetch(name));

  async function resolve(commit: string | undefined, path: string): Promise<string | undefined> {
    let id = commit && `${commit}^{tree}`;
    for (const name of path.match(/[^/]*\/|[^/]+/g) ?? []) {
      if (id === undefined) break;
      const found = entriesFrom(await load(id), name).next().value;
      id = found?.name === name ? found.id : undefined;
    }
    return id;
  }

  async function walk(id: string, above: string, prefix: string, files: Map<string, string>): Promise<void> {
    const below = [];
    for (const found of entriesFrom(await load(id), prefix)) {
      if (found.name.endsWith('/')) below.push(walk(found.id, above + found.name, '', files));
      else files.set(above + found.name, found.id);
    }
    await Promise.all(below);
  }

  return {
    content,
    find: resolve,
    async list(commit, folder, prefix = '') {
      const id = await resolve(commit, asFolder(folder));
      const files = new Map<string, string>();
      if (id !== undefined) await walk(id, asFolder(folder), prefix, files);
      return files;
    },
  };
}

/** With one closing slash, or empty for the root. */
export function asFolder(folder: string): string {
  return folder === '' || folder === '.' ? '' : folder.replace(/\/?$/, '/');
}

/** The id that git gives a file with this content. */
export function blobId(content: Buffer | string): string {
  return createHash('sha1')
    .update(`blob ${Buffer.byteLength(content)}\0`)
    .update(content)
    .digest('hex');
}
