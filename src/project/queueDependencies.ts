import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { ignoreUsageError } from '../core/errors.js';
import { manifestPackages } from '../lake/dependencies.js';
import type { Workspace } from '../lake/workspace.js';
import type { Store } from '../layout/layout.js';
import { STASH } from '../queue/merge/stash.js';
import { unapplied } from '../queue/state.js';
import { readIfThere } from '../tools/files.js';
import { UNCHECKED } from './state.js';

/** Marks a queue's unapplied results for the gate if its dependencies have changed, which no file of its own shows. */
export async function noteDependencyChange(
  root: string,
  stateDir: string,
  workspace: Workspace,
  store: Store,
): Promise<void> {
  // A manifest that cannot be read is reported by the first command that needs Lean.
  if (!(await manifestPackages(root).catch(ignoreUsageError))?.length) return;
  const path = join(stateDir, 'dependencies');
  const [last, now] = await Promise.all([readIfThere(path), workspace.configurationStamp()]);
  if (last === now) return;
  const tree = await store.head();
  if ((await unapplied(tree)).length > 0 || (await tree.list(STASH)).length > 0)
    await writeFile(join(stateDir, UNCHECKED), '');
  await writeFileAtomic(path, now);
}
