import { randomUUID } from 'node:crypto';
import type { PendingDraft } from './draft.js';
import type { Git } from './git.js';
import { blobId, type Trees } from './trees.js';

export const BRANCH = 'refs/heads/main';

type Difference = [path: string, bytes: Buffer | undefined];

/** The draft's edits that change something. Removals come first, so that a file can take a folder's place. */
export async function differences(trees: Trees, draft: PendingDraft): Promise<Difference[]> {
  const removed: Difference[] = [];
  const written: Difference[] = [];
  for (const [path, text] of draft.edits) {
    const bytes = text === undefined ? undefined : Buffer.from(text);
    if ((await trees.find(draft.replacesAll ? undefined : draft.base, path)) !== (bytes && blobId(bytes)))
      (bytes ? written : removed).push([path, bytes]);
  }
  return [...removed, ...written];
}

function quoted(path: string): string {
  return `"${path.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
}

function data(bytes: Buffer): Buffer[] {
  return [Buffer.from(`data ${bytes.length}\n`), bytes];
}

/** Writes a commit that is on no branch, and gives its id. */
export async function importCommit(
  git: Git,
  { base, replacesAll }: PendingDraft,
  message: string,
  changed: Difference[],
  parents: string[],
): Promise<string> {
  const committer = `unsorry <unsorry@localhost> ${Math.floor(Date.now() / 1000)} +0000`;
  const stream = Buffer.concat([
    Buffer.from(`commit refs/staged\nmark :1\ncommitter ${committer}\n`),
    // Without the id, two writers of one change in one second would make the same commit, and both would win.
    ...data(Buffer.from(`${message.replaceAll('\0', '')}\n\nWrite-id: ${randomUUID()}\n`)),
    Buffer.from(base ? `from ${base}\n` : ''),
    ...parents.map((parent) => Buffer.from(`merge ${parent}\n`)),
    Buffer.from(replacesAll ? 'deleteall\n' : ''),
    ...changed.flatMap(([path, bytes]) =>
      bytes ? [Buffer.from(`M 100644 inline ${quoted(path)}\n`), ...data(bytes)] : Buffer.from(`D ${quoted(path)}\n`),
    ),
    Buffer.from(`\nget-mark :1\nreset refs/staged\n\ndone\n`),
  ]);
  return (await git.run(['fast-import', '--quiet', '--done'], stream)).toString().trim();
}
