import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { withLock } from '../tools/lock.js';
import { ISOLATED, runGit } from './run.js';

/**
 * The paths in which a folder on disk differs from a tree object. Git keeps an index for the latest tree, so it reads
 * only the files whose size or times have changed.
 */
export function changedOnDisk(gitDir: string, tree: string, root: string): Promise<string[]> {
  const folder = `${gitDir}.index`;
  const git = (index: string, ...args: string[]): Promise<string> =>
    runGit(args, { gitDir, cwd: root, env: { ...ISOLATED, GIT_WORK_TREE: root, GIT_INDEX_FILE: join(folder, index) } });
  return withLock(`${folder}.lock`, async () => {
    if (!existsSync(join(folder, tree))) {
      await rm(folder, { recursive: true, force: true });
      await mkdir(folder);
      const unfinished = randomUUID();
      await git(unfinished, 'read-tree', tree);
      await git(unfinished, 'update-index', '-q', '--refresh');
      await rename(join(folder, unfinished), join(folder, tree));
    }
    const listed = await git(tree, 'ls-files', '-z', '--modified', '--others', '-x', '.*', '-x', '/node_modules');
    return listed.split('\0').slice(0, -1);
  });
}
