import type { Change, Store } from '../../layout/layout.js';
import { folderFiles } from '../../records/folder.js';
import { OFFERED, SNAPSHOT, unapplied } from '../state.js';
import { refuseLinks } from './disk.js';

/** Proofs come before the records that name them, so a write that is cut short claims nothing that is not there. */
const ORDER = [/\.(?:lean|json)$/, /^library\//, /^decompositions\//, /^goals\//, /^/];

const rank = (path: string): number => ORDER.findIndex((pattern) => pattern.test(path));

/** The changes that put every unapplied result into the working tree. */
export function unappliedChanges(root: string, store: Store): Promise<Change[]> {
  return store.write('Offer results', async (draft) => {
    const files = folderFiles(root);
    const paths = (await unapplied(draft)).sort((a, b) => rank(a) - rank(b));
    for (const path of paths) refuseLinks(files, path);
    return Promise.all(
      paths.map(async (path) => {
        const [before, after] = await Promise.all([draft.read(`${SNAPSHOT}/${path}`), draft.read(path)]);
        if (/^goals\/.*\.aisp$/.test(path)) draft.write(`${OFFERED}/${path}`, after!);
        return { path, before, after: after! };
      }),
    );
  });
}
