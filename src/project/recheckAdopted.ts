import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { replaceResult, savedResults } from '../board/tasks/results.js';
import type { Repo } from '../git/index.js';
import type { InPlaceOptions } from '../inplace/index.js';
import { withLock } from '../tools/lock.js';
import type { LandingParts } from '../layout/landing.js';
import { UNCHECKED } from './state.js';

export interface Unchecked extends LandingParts, InPlaceOptions {
  store: LandingParts['store'];
  repo: Repo;
  isQueue: boolean;
  /** False when the history is a remote's, which is fetched and holds no result of its own. */
  hasOwnHistory: boolean;
  /** False for PostgreSQL, whose board did not come with the project. */
  hasOwnBoard: boolean;
}

/** One commit replaces the whole tree, so what is not used again stays in the history. */
async function rebuildTree(project: Unchecked): Promise<void> {
  const { repo } = project;
  const head = await repo.head();
  if (head === undefined) return;
  const adopt = project.isQueue
    ? (await import('../queue/adopt.js')).adoptQueue
    : (await import('../inplace/adopt.js')).adoptInPlace;
  const draft = repo.emptyDraft(head);
  await adopt(project, repo.tree(head), draft);
  await repo.commit(draft, 'Check adopted results again');
}

/** A result with no context is put through the gate as it lands. A queue keeps that context in `extra`. */
async function outdateSavedResults({ board, isQueue }: Unchecked): Promise<void> {
  const rows = await board.selectFrom('results').select('run_id').execute();
  const runs = rows.map(({ run_id }) => run_id);
  for (const saved of await savedResults(board, runs)) {
    if (saved.finding.kind !== 'failed')
      await replaceResult(board, { ...saved, context: '', extra: isQueue ? undefined : saved.extra });
  }
}

/** Other commands wait for this. If it fails, as when Lean is missing, the next command starts it again. */
export function checkAdopted(historyDir: string, project: Unchecked): Promise<void> {
  const marker = join(historyDir, UNCHECKED);
  return withLock(`${marker}.lock`, async () => {
    if (!existsSync(marker)) return;
    if (project.hasOwnHistory) await rebuildTree(project);
    await project.store.catchUp();
    await project.layout.sync();
    if (project.hasOwnBoard) await outdateSavedResults(project);
    await rm(marker);
  });
}
