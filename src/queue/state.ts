import type { Tree } from '../git/tree.js';
import { readJson } from '../records/json.js';
import { RESULT_FOLDERS } from './paths.js';

/** The working tree as it was at the last merge. Git stores a file that is the same in both places once. */
export const SNAPSHOT = '.snapshot/files';
/** Goal records as they were last offered to `apply`. Finding one in the working tree means that it was applied. */
export const OFFERED = '.snapshot/offered';
export const STATE = '.snapshot/state.json';

/** The folders that belong to the queue. Lean files elsewhere are the project's other sources. */
export const QUEUE_FOLDERS = new Set([...RESULT_FOLDERS, 'packages']);

export interface State {
  /** The project's Lean sources outside `goals/` and `library/`. */
  otherSources: string[];
}

export type Readable = Pick<Tree, 'read'>;

export async function readState(tree: Readable): Promise<State> {
  return (await readJson<State>(tree, STATE)) ?? { otherSources: [] };
}

/** The id of each file of the snapshot, by its path in the working tree. */
export async function snapshotIds(tree: Tree, folder = ''): Promise<Map<string, string>> {
  const ids = await tree.ids(`${SNAPSHOT}/${folder}`);
  return new Map(Array.from(ids, ([path, id]) => [path.slice(SNAPSHOT.length + 1), id]));
}

/** The paths of the results that the working tree did not have at the last merge. */
export async function unapplied(tree: Tree): Promise<string[]> {
  const byFolder = RESULT_FOLDERS.map(async (folder) => {
    const [ours, applied] = await Promise.all([tree.ids(folder), snapshotIds(tree, folder)]);
    return [...ours.keys()].filter((path) => ours.get(path) !== applied.get(path));
  });
  return (await Promise.all(byFolder)).flat().sort();
}
