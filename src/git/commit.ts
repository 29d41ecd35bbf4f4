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
    if ((await trees.find(draft.base, path)) !== (bytes && blobId(bytes)))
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

/**
 * Writes the commit and moves the branch, in one process. `fast-import` moves a branch only to a descendant of where it
 * stands, under the ref's lock, and this commit descends from nothing later than its base: that is the compare-and-swap.
 * A stream that is cut short of `done` moves nothing.
 */
export async function importCommit(
  git: Git,
  base: string | undefined,
  message: string,
  changed: Difference[],
  /** Given, the commit is on no branch, and has these parents too. */
  staged?: { parents: string[] },
): Promise<string> {
  const ref = staged ? 'refs/staged' : BRANCH;
  const committer = `unsorry <unsorry@localhost> ${Math.floor(Date.now() / 1000)} +0000`;
  const stream = Buffer.concat([
    Buffer.from(`commit ${ref}\nmark :1\ncommitter ${committer}\n`),
    // Without the id, two writers of one change in one second would make the same commit, and both would win.
    ...data(Buffer.from(`${message.replaceAll('\0', '')}\n\nWrite-id: ${randomUUID()}\n`)),
    Buffer.from(base ? `from ${base}\n` : ''),
    ...(staged?.parents ?? []).map((parent) => Buffer.from(`merge ${parent}\n`)),
    ...changed.flatMap(([path, bytes]) =>
      bytes ? [Buffer.from(`M 100644 inline ${quoted(path)}\n`), ...data(bytes)] : Buffer.from(`D ${quoted(path)}\n`),
    ),
    Buffer.from(`\nget-mark :1\n${staged ? `reset ${ref}\n\n` : ''}done\n`),
  ]);
  return (await git.run(['fast-import', '--quiet', '--done'], stream)).toString().trim();
}
