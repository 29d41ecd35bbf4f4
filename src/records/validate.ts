import { byCodeUnits } from '../core/strings.js';
import { parseRecord } from './aisp.js';
import { folderFiles, isFile, type Files } from './folder.js';
import { RecordFile, type Violation } from './recordFile.js';
import * as rules from './rules.js';
import { isSha, statementSha } from './values.js';

export { formatViolation } from './recordFile.js';

function names(files: Files, folder: string): string[] {
  return [...(files.entries(folder)?.keys() ?? [])];
}

/** One at a time, since holding thousands costs more in garbage collection than parsing them does. */
function* records(files: Files, folder: string, violations: Violation[], stem?: string): Generator<RecordFile> {
  for (const [name, kind] of files.entries(folder) ?? []) {
    if (!name.endsWith('.aisp') || kind === 'folder') continue;
    const path = `${folder}/${name}`;
    const text = kind === 'file' ? files.read(path) : undefined;
    const message = kind === 'file' ? 'it cannot be read as UTF-8 text' : 'it is a link, and must be a file';
    if (text === undefined) violations.push({ code: 'GB001', path, message });
    else yield new RecordFile(path, stem ?? name.slice(0, -'.aisp'.length), text, violations);
  }
}

function lookupIn(files: Files, isMain: boolean): rules.QueueLookup {
  const inGoals = (name: string): boolean => files.entries('goals')?.get(name) === 'file';
  const textOf = (name: string): string | undefined => (inGoals(name) ? files.read(`goals/${name}`) : undefined);
  const libraries = ['library', ...names(files, 'packages').map((name) => `packages/${name}/library`)];
  const indexed = new Set(libraries.flatMap((library) => names(files, `${library}/index`)));
  return {
    exists: (path) => isFile(files, path),
    isGoal: (id) => !isMain || (id !== undefined && inGoals(`${id}.aisp`)),
    isToTranslate: (id) => !isMain || parseRecord(textOf(`${id}.aisp`) ?? '').fields.get('phase') === 'translate',
    indexed: (sha) => indexed.has(`${sha}.aisp`),
    statementSha(id) {
      const text = textOf(`${id}.lean`);
      return text === undefined ? undefined : statementSha(text);
    },
  };
}

/**
 * Every violation in a working tree, as it would be with these changes applied, sorted by path and code. A tree with no
 * `goals/` is taken for the `claims` branch, whose claims must not have expired by `now`.
 */
export function validateFolder(
  root: string,
  changes: { path: string; after: string }[] = [],
  now = new Date(),
): Violation[] {
  const files = folderFiles(root, new Map(changes.map(({ path, after }) => [path, after])));
  const violations: Violation[] = [];
  const read = (folder: string, stem?: string): Generator<RecordFile> => records(files, folder, violations, stem);
  const isMain = files.entries('goals') !== undefined;
  const queue = lookupIn(files, isMain);

  for (const record of read('goals')) rules.checkGoal(record, queue);
  for (const record of read('translations')) rules.checkTranslation(record, queue);
  for (const record of read('decompositions')) rules.checkDecomposition(record, queue);
  for (const record of read('proof-runs')) rules.checkRun(record, queue);
  for (const record of read('library/index')) rules.checkIndex(record, queue);
  for (const sha of names(files, 'library/index').filter(isSha)) {
    for (const duplicate of read(`library/index/${sha}`, sha)) rules.checkIndex(duplicate, queue);
  }

  for (const [name, kind] of files.entries('claims') ?? []) {
    if (name === 'README.md' || kind === 'folder') continue;
    const path = `claims/${name}`;
    if (isMain) violations.push({ code: 'GB018', path, message: 'claims belong on the branch claims' });
    else if (!name.endsWith('.aisp')) violations.push({ code: 'GB010', path, message: 'it is not a claim record' });
  }
  if (!isMain) rules.checkClaims([...read('claims')], now);
  return violations.sort((a, b) => byCodeUnits(a.path, b.path) || byCodeUnits(a.code, b.code));
}
