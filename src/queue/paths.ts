import { printName } from '../core/leanText/header.js';
import { sha256 } from '../records/values.js';

/** The folders that results are written into. */
export const RESULT_FOLDERS = ['goals', 'library', 'decompositions', 'proof-runs', 'refutations'];

export const leanPath = (id: string): string => `goals/${id}.lean`;
export const refutationPath = (id: string, extension: 'lean' | 'json'): string => `refutations/${id}.${extension}`;

function camelCase(id: string): string {
  return id.replace(/(?:^|-+)(.?)/g, (_, letter: string) => letter.toUpperCase());
}

/** Where a goal's proof goes. `sum-1-2` and `sum-12` have one usual path, so the second to be proved takes its spare. */
export function proofPaths(id: string): { usual: string; spare: string } {
  const stem = `library/Unsorry/${camelCase(id)}`;
  return { usual: `${stem}.lean`, spare: `${stem}_${sha256(id).slice(0, 6)}.lean` };
}

/** Named for its text too, so that a module which sub-lemmas import is never written over. */
export function definitionsPath(id: string, text: string): string {
  return `library/Unsorry/Defs/${camelCase(id)}_${sha256(text).slice(0, 6)}.lean`;
}

/** The name that a library file is imported by. */
export function moduleName(path: string): string {
  return printName(path.replace(/^library\/|\.lean$/g, '').split('/'));
}
