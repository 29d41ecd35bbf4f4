import { replaceHolds } from '../board/goals/foreignHolds.js';
import type { Board } from '../board/schema.js';
import { groupBy } from '../board/database/chunks.js';
import type { Layout } from '../layout/layout.js';
import { CLAIMS_BRANCH, queuedHolds, readClaim, type ClaimRecord } from './claimRecords.js';
import type { Clone } from './clone.js';

/** One process prints every line of every claim, after its file's name. */
async function claimsIn(clone: Clone, ref: string): Promise<ClaimRecord[]> {
  const flags = ['--null', '--text', '--no-color', '--no-line-number', '--no-column'];
  const printed = await clone(['grep', ...flags, '-e', '', ref, '--', 'claims']);
  const lines = [...(printed ?? '').matchAll(/^[^:\n]+:([^\0\n]+)\0(.*)/gm)];
  return Array.from(groupBy(lines, ([, path]) => path!)).flatMap(([path, ofFile]) =>
    readClaim(path, ofFile.map(([, , line]) => line).join('\n')),
  );
}

async function noteCloneHolds(board: Board, clone: Clone): Promise<void> {
  const listed = await clone(['for-each-ref', '--format=%(refname)', 'refs/heads', 'refs/remotes']);
  const refs = listed?.split('\n') ?? [];
  const branchOf = (ref: string): string => ref.replace(/^refs\/(?:heads|remotes\/[^/]+)\//, '');
  const claims = await Promise.all(
    refs.filter((ref) => branchOf(ref) === CLAIMS_BRANCH).map((ref) => claimsIn(clone, ref)),
  );
  await replaceHolds(board, 'git', [...claims.flat(), ...queuedHolds(refs.map(branchOf))]);
}

/** With no remote to ask, the claims and queued branches that the clone last fetched are honoured. Nothing is fetched. */
export function withCloneHolds(layout: Layout, board: Board, clone: Clone): Layout {
  return {
    ...layout,
    sync: async (options) => void (await Promise.all([layout.sync(options), noteCloneHolds(board, clone)])),
  };
}
