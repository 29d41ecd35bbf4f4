import { proofStarts, commandsOf } from '../core/leanText/commands.js';
import { lastPart } from '../core/leanText/names.js';
import { normalise } from '../core/leanText/source.js';
import type { Tree } from '../git/tree.js';
import { findIndex, readGoal, readSplits, statementSha, type GoalRecord } from '../records/index.js';
import { proofPaths } from './paths.js';

/** A proved goal that another can import. */
export interface Premise {
  goal: string;
  /** The path of its library module. */
  path: string;
  name: string;
  statement: string;
}

/** The statement of the last public theorem of this name in a module. */
function statementIn(text: string | undefined, name: string): string | undefined {
  if (!text?.includes(lastPart(name))) return undefined;
  const source = normalise(text);
  for (const { name: declared, modifiers, tokens, end } of commandsOf(source).reverse()) {
    if (!declared || lastPart(declared) !== lastPart(name) || modifiers.includes('private')) continue;
    return source.slice(tokens[1]!.end, proofStarts(tokens)[0] ?? end).trim();
  }
  return undefined;
}

/** Nothing for a goal that is not proved, or whose proof is in an archive, which the library cannot import. */
export async function premiseOf(tree: Tree, goal: string): Promise<Premise | undefined> {
  const record = await readGoal(tree, goal);
  const lean = record && (await tree.read(record.lean));
  const name = lean && (await findIndex(tree, goal, statementSha(lean)))?.name;
  if (!name) return undefined;
  const search = async (paths: string[]): Promise<Premise | undefined> => {
    const texts = await Promise.all(paths.map((path) => tree.read(path)));
    for (const [at, path] of paths.entries()) {
      const statement = statementIn(texts[at], name);
      if (statement !== undefined) return { goal, path, name, statement };
    }
    return undefined;
  };
  const { usual, spare } = proofPaths(goal);
  // Other agents have not always named a module for its goal.
  const everywhere = async (): Promise<string[]> =>
    (await tree.list('library')).filter((path) => path.endsWith('.lean'));
  return (await search([spare, usual])) ?? search(await everywhere());
}

/** A goal's proved sub-lemmas, newest split first, and then its proved dependencies. */
export async function premisesOf(tree: Tree, goal: GoalRecord): Promise<Premise[]> {
  const subs = (await readSplits(tree, goal.goal)).reverse().flatMap((split) => split.subs);
  const found = await Promise.all([...new Set([...subs, ...goal.deps])].map((id) => premiseOf(tree, id)));
  return found.filter((premise) => premise !== undefined);
}
