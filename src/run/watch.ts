import { once } from 'node:events';
import { basename, relative, sep } from 'node:path';
import { watch } from 'chokidar';
import { refund } from '../board/spending/cpu.js';
import { markHandled, noteContext, triedGoals } from '../board/goals/selection.js';
import { UnworkableGoal } from '../layout/layout.js';
import type { Project } from '../project/project.js';

const WATCHED = /\.(?:lean|aisp)$|^(?:lakefile\.toml|lake-manifest\.json|lean-toolchain)$/;
/** An editor's save is often several writes. */
const SETTLE_MS = 150;

export interface Saves {
  /** Resolves when a file has been saved since the last call, or the signal has fired. */
  next(): Promise<void>;
  close(): Promise<void>;
}

/** Calls `onSave` soon after each save under the project's root. */
export async function watchSaves(root: string, signal: AbortSignal, onSave: () => void): Promise<Saves> {
  const watcher = watch(root, {
    ignoreInitial: true,
    ignored: (path, stats) =>
      relative(root, path)
        .split(sep)
        .some((part) => part.startsWith('.') || part === 'node_modules') ||
      (stats?.isFile() === true && !WATCHED.test(basename(path))),
  });
  let saved = false;
  let wake = (): void => {};
  const timer = setTimeout(() => {
    if (!saved) return;
    onSave();
    wake();
  }, SETTLE_MS);
  watcher.on('all', () => {
    saved = true;
    timer.refresh();
  });
  const onAbort = (): void => wake();
  signal.addEventListener('abort', onAbort);
  await once(watcher, 'ready');
  return {
    async next() {
      if (!saved && !signal.aborted) await new Promise<void>((resolve) => (wake = resolve));
      saved = false;
    },
    async close() {
      signal.removeEventListener('abort', onAbort);
      await watcher.close();
      clearTimeout(timer);
    },
  };
}

/**
 * Merges the saved files. With `retry`, an open goal is new work if the text that it was tried in has changed, as when
 * the user adds a lemma above it. With `note`, it counts as tried in the new text.
 */
export async function followChanges({ board, layout, scope }: Project, how: 'retry' | 'note'): Promise<void> {
  await layout.sync();
  for (const { id, root, context } of await triedGoals(board, scope)) {
    const opened = await layout.open(id).catch((error: unknown) => {
      if (!(error instanceof UnworkableGoal)) throw error;
    });
    if (!opened || opened.context === context) continue;
    await noteContext(board, id, opened.context);
    if (how === 'note') continue;
    await refund(board, root);
    await markHandled(board, id, false);
  }
}
