import type { Result } from '../core/cycle/result.js';
import { parseHeader } from '../core/leanText/header.js';
import { codeOf } from '../core/leanText/lexer.js';
import { normalise } from '../core/leanText/source.js';
import type { Tree } from '../git/tree.js';
import type { ResultStatus } from '../layout/layout.js';
import { findIndex, hasLanded, readGoal, sha256, statementSha } from '../records/index.js';
import { leanPath } from './paths.js';
import { ModulePlan, workText } from './plan.js';
import { readState, type Readable } from './state.js';

/** These texts with all the queue's files that they import, directly or not. A queue is too large to load whole. */
export async function withImported(tree: Readable, given: ReadonlyMap<string, string>): Promise<Map<string, string>> {
  const { otherSources } = await readState(tree);
  const texts = new Map(given);
  const seen = new Set<string>();
  // Iteration reaches the entries that it adds.
  for (const text of texts.values()) {
    for (const file of parseHeader(text).imports.map(({ name }) => `${name.join('/')}.lean`)) {
      if (seen.has(file)) continue;
      seen.add(file);
      for (const path of [`library/${file}`, file, ...otherSources.filter((other) => other.endsWith(`/${file}`))]) {
        const found = texts.has(path) ? undefined : await tree.read(path);
        if (found !== undefined) texts.set(path, normalise(found));
      }
    }
  }
  return texts;
}

/** A hash of the code of all the queue's modules that a text imports. */
export async function importsHash(tree: Tree, text: string): Promise<string> {
  const [, ...imported] = await withImported(tree, new Map([['', text]]));
  return sha256(JSON.stringify(imported.map(([path, source]) => [path, codeOf(source)])));
}

/** In a queue, a goal's context is the code of its file and of the queue's modules that its proof imports. */
async function sameContext(tree: Tree, id: string, text: string, plan: ModulePlan | undefined): Promise<boolean> {
  if (!plan || codeOf(text) !== codeOf(plan.goal.text)) return false;
  return (await importsHash(tree, workText(id, plan))) === plan.imported;
}

export async function statusOf(tree: Tree, result: Result): Promise<ResultStatus> {
  const { goal, finding, extra } = result;
  const [record, text] = await Promise.all([readGoal(tree, goal), tree.read(leanPath(goal))]);
  if (record?.status === 'archived' || (await hasLanded(tree, result))) return 'settled';
  if (!record || text === undefined) return 'gone';
  if (await findIndex(tree, goal, statementSha(text))) return 'settled';
  if (record.status === 'flagged' && finding.kind !== 'proved') return 'settled';
  if (record.status === 'blocked' && finding.kind === 'decomposed') return 'overtaken';
  if (finding.kind === 'failed' && extra === undefined) return 'current';
  return (await sameContext(tree, goal, text, ModulePlan.safeParse(extra).data)) ? 'current' : 'outdated';
}
