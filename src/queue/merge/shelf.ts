import { groupBy } from '../../board/database/chunks.js';
import { codeOf } from '../../core/leanText/lexer.js';
import { digest } from '../../tools/files.js';
import type { Draft, Tree } from '../../git/tree.js';
import { readRecordFact, rootOf } from '../../records/index.js';
import { renderJson } from '../../records/json.js';
import { SNAPSHOT } from '../state.js';
import { mergeGoalRecord } from './goalRecord.js';
import type { Pending } from './stale.js';

const SHELF = '.snapshot/shelf';

/** The results of a goal and its sub-goals, which an edit or a switch of branch has made stale. */
interface Shelved {
  /** The code that they were checked against, by path. */
  needs: Record<string, string>;
  /** Each with what the working tree had there, if anything. */
  files: { path: string; base?: string | undefined; ours: string }[];
}

async function codeAt(tree: Tree, path: string): Promise<string> {
  const text = await tree.read(path);
  return text === undefined ? '' : digest(codeOf(text));
}

/** Keeps stale results for the day that their code comes back. The draft must still have that code. */
export async function shelve(draft: Draft, stale: Pending[]): Promise<void> {
  const shared = stale.filter(({ goal }) => goal === undefined);
  const families = groupBy(stale, ({ goal = '' }) => rootOf(goal));
  for (const [family, own] of families) {
    if (family === '' || !own.some(({ path }) => path.endsWith('.lean'))) continue;
    const used = new Set(own.flatMap(({ goal, imports }) => [`goals/${goal}.lean`, ...imports]));
    const shelved: Shelved = { needs: {}, files: [] };
    for (const { path } of [...own, ...shared.filter(({ path }) => used.has(path))]) {
      shelved.files.push({ path, base: await draft.read(`${SNAPSHOT}/${path}`), ours: (await draft.read(path))! });
      used.delete(path);
    }
    for (const path of used) shelved.needs[path] = await codeAt(draft, path);
    draft.write(`${SHELF}/${family}.${digest(shelved)}.json`, renderJson(shelved));
  }
}

/** The texts that put the results back. Nothing while their code differs, or when newer files have their places. */
async function restored(tree: Tree, { needs, files }: Shelved): Promise<Map<string, string> | undefined> {
  for (const [path, code] of Object.entries(needs)) if ((await codeAt(tree, path)) !== code) return undefined;
  const texts = new Map<string, string>();
  for (const { path, base, ours } of files) {
    const now = await tree.read(path);
    if (now === base || now === ours) texts.set(path, ours);
    else if (base && now && [base, ours, now].every((text) => readRecordFact(path, text)?.kind === 'goal'))
      texts.set(path, mergeGoalRecord(base, ours, now));
    else return undefined;
  }
  return texts;
}

/** Puts back the results whose code is as it was, and then those that import them. */
export async function unshelve(draft: Draft): Promise<void> {
  for (let changed = true; changed;) {
    changed = false;
    for (const entry of await draft.list(SHELF)) {
      const texts = await restored(draft, JSON.parse((await draft.read(entry))!) as Shelved);
      if (!texts) continue;
      for (const [path, text] of texts) draft.write(path, text);
      draft.remove(entry);
      changed = true;
    }
  }
}
