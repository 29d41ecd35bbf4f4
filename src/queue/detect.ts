import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { isFolder } from '../records/folder.js';

/** Whether a folder is a queue repository: it has goal records, or the folders of a queue that has none yet. */
export function isQueue(root: string): boolean {
  const goals = join(root, 'goals');
  if (!isFolder(goals)) return false;
  return isFolder(join(root, 'library/index')) || readdirSync(goals).some((name) => name.endsWith('.aisp'));
}
