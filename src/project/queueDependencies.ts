import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { ignoreUsageError } from '../core/errors.js';
import { manifestPackages } from '../lake/dependencies.js';
import type { Workspace } from '../lake/workspace.js';
import type { Store } from '../layout/layout.js';
import { unapplied } from '../queue/state.js';
import { hasWaitingGoalChanged, hasWaitingResults } from '../queue/waiting.js';
import { readIfThere } from '../tools/files.js';
import { UNCHECKED } from './state.js';

/**
 * Marks a queue's unapplied results for the gate if its dependencies have changed, which no file of its own shows, or
 * if a result that failed the last such check may pass now.
 */
export async function noteDependencyChange(
  root: string,
  stateDir: string,
  workspace: Workspace,
  store: Store,
): Promise<void> {
  const tree = await store.head();
  if (await hasWaitingGoalChanged(root, tree)) await writeFile(join(stateDir, UNCHECKED), '');
  // A manifest that cannot be read is reported by the first command that needs Lean.
  if (!(await manifestPackages(root).catch(ignoreUsageError))?.length) return;
  const path = join(stateDir, 'dependencies');
  const [last, now] = await Promise.all([readIfThere(path), workspace.configurationStamp()]);
  if (last === now) return;
  if ((await unapplied(tree)).length > 0 || (await hasWaitingResults(tree)))
    await writeFile(join(stateDir, UNCHECKED), '');
  await writeFileAtomic(path, now);
}
