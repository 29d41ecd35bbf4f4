import { UsageError } from '../core/errors.js';
import { byCodeUnits } from '../core/strings.js';
import { parseRecord } from './aisp.js';
import { folderFiles, isFile, isFolder, type Files } from './folder.js';
import { checkClaims } from './rules/claim.js';
import { checkDecomposition } from './rules/decomposition.js';
import { checkGoal, checkTranslation } from './rules/goal.js';
import { checkIndex, checkRun } from './rules/proof.js';
import type { RecordFile, QueueLookup, Violation } from './rules/rule.js';
import { isSha, statementSha } from './values.js';

export { formatViolation, type Violation } from './rules/rule.js';

function names(files: Files, folder: string): string[] {
  return [...(files.entries(folder)?.keys() ?? [])];
}

/** One at a time, since holding thousands costs more in garbage collection than parsing them does. */
function* records(files: Files, folder: string, violations: Violation[]): Generator<RecordFile> {
  for (const [name, kind] of files.entries(folder) ?? []) {
    if (!name.endsWith('.aisp') || kind === 'folder') continue;
    const path = `${folder}/${name}`;
    const report = (code: string, message: string): void => void violations.push({ code, path, message });
    const text = kind === 'file' ? files.read(path) : undefined;
    if (text !== undefined) yield Object.assign(parseRecord(text), { stem: name.slice(0, -5), report });
    else report('GB001', kind === 'file' ? 'it cannot be read as UTF-8 text' : 'it is a link, and must be a file');
  }
}

function lookupIn(files: Files): QueueLookup {
  const inGoals = (name: string): boolean => files.entries('goals')?.get(name) === 'file';
  const textOf = (name: string): string | undefined => (inGoals(name) ? files.read(`goals/${name}`) : undefined);
  const libraries = ['library', ...names(files, 'packages').map((name) => `packages/${name}/library`)];
  const indexed = new Set(libraries.flatMap((library) => names(files, `${library}/index`)));
  return {
    exists: (path) => isFile(files, path),
    isGoal: (id) => id !== undefined && inGoals(`${id}.aisp`),
    phaseOf: (id) => parseRecord(textOf(`${id}.aisp`) ?? '').fields.get('phase'),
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
  if (!isFolder(root)) throw new UsageError(`${root} is not a folder. Give the folder of a queue.`);
  const files = folderFiles(root, new Map(changes.map(({ path, after }) => [path, after])));
  const violations: Violation[] = [];
  const read = (folder: string): Generator<RecordFile> => records(files, folder, violations);
  const queue = lookupIn(files);
  const isMain = files.entries('goals') !== undefined;

  for (const goal of read('goals')) checkGoal(goal, queue);
  for (const record of read('translations')) checkTranslation(record, isMain ? queue : undefined);
  for (const record of read('decompositions')) checkDecomposition(record, queue, isMain);
  for (const record of read('proof-runs')) checkRun(record, queue, isMain);
  for (const record of read('library/index')) checkIndex(record, queue);
  for (const sha of names(files, 'library/index').filter(isSha)) {
    for (const duplicate of read(`library/index/${sha}`)) checkIndex({ ...duplicate, stem: sha }, queue);
  }

  for (const [name, kind] of files.entries('claims') ?? []) {
    if (name === 'README.md' || kind === 'folder') continue;
    const path = `claims/${name}`;
    if (isMain) violations.push({ code: 'GB018', path, message: 'claims belong on the branch claims' });
    else if (!name.endsWith('.aisp')) violations.push({ code: 'GB010', path, message: 'it is not a claim record' });
  }
  if (!isMain) checkClaims([...read('claims')], now);
  return violations.sort((a, b) => byCodeUnits(a.path, b.path) || byCodeUnits(a.code, b.code));
}
