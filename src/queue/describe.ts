import { commandsOf, THEOREMS } from '../core/leanText/commands.js';
import { normalise } from '../core/leanText/source.js';
import { once } from '../tools/once.js';
import type { Tree } from '../git/tree.js';
import type { Description } from '../layout/layout.js';
import { findIndex, readGoal, statementSha } from '../records/index.js';
import { lastPart } from '../core/leanText/names.js';
import { proofPaths } from './paths.js';

function theoremsIn(text: string): string[] {
  return commandsOf(text).flatMap(({ keyword, name, modifiers }) =>
    name && THEOREMS.has(keyword) && !modifiers.includes('private') ? lastPart(name) : [],
  );
}

export async function describe(tree: Tree, goals: string[]): Promise<Map<string, Description>> {
  const read = async (path: string): Promise<string> => normalise((await tree.read(path)) ?? '').trim();

  /** Other agents have not always named a module for its goal. A name that two modules declare points to neither. */
  const library = once(async () => {
    const paths = (await tree.list('library')).filter((path) => path.endsWith('.lean'));
    const byName = new Map<string, string | undefined>();
    for (const text of await Promise.all(paths.map(read))) {
      for (const name of theoremsIn(text)) byName.set(name, byName.has(name) ? undefined : text);
    }
    return byName;
  });

  async function moduleOf(id: string, name: string): Promise<string | undefined> {
    const { usual, spare } = proofPaths(id);
    const own = await Promise.all([spare, usual].map(read));
    return own.find((text) => theoremsIn(text).includes(name)) ?? (await library()).get(name);
  }

  async function one(id: string): Promise<[string, Description][]> {
    const record = await readGoal(tree, id);
    const lean = record && (await tree.read(record.lean));
    if (!lean) return [];
    const name = (await findIndex(tree, id, statementSha(lean)))?.name;
    return [[id, { statement: normalise(lean).trim(), proof: name && (await moduleOf(id, lastPart(name))) }]];
  }

  return new Map((await Promise.all(goals.map(one))).flat());
}
