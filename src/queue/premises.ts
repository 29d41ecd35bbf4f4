import { groupBy } from '../board/database/chunks.js';
import { proofStarts, commandsOf } from '../core/leanText/commands.js';
import { NAME } from '../core/leanText/lexer.js';
import { lastPart } from '../core/leanText/names.js';
import { normalise } from '../core/leanText/source.js';
import type { Tree } from '../git/tree.js';
import { findIndex, readGoal, readSplits, statementSha, type GoalRecord } from '../records/index.js';
import { once } from '../tools/once.js';
import { proofPaths } from './paths.js';

/** A proved goal that another can import. */
export interface Premise {
  goal: string;
  /** The path of its library module. */
  path: string;
  name: string;
  statement: string;
  /** The whole of that module. */
  text: string;
}

const THEOREM = new RegExp(String.raw`(?:theorem|lemma)\s+(?=(${NAME}))`, 'gu');

/** The statement of the last public theorem of this name in a module. */
function statementIn(source: string, name: string): string | undefined {
  for (const { name: declared, modifiers, tokens, end } of commandsOf(source).reverse()) {
    if (!declared || lastPart(declared) !== lastPart(name) || modifiers.includes('private')) continue;
    return source.slice(tokens[1]!.end, proofStarts(tokens)[0] ?? end).trim();
  }
  return undefined;
}

/**
 * Gives the modules that may hold a goal's proof: its own, or else any that declares its theorem, since other agents have
 * not always named a module for its goal. None when it is not proved, or is in an archive, which cannot be imported.
 */
export function proofFinder(tree: Tree): (goal: string) => Promise<Premise[]> {
  const read = (paths: string[]): Promise<{ path: string; text: string }[]> =>
    Promise.all(paths.map(async (path) => ({ path, text: normalise((await tree.read(path)) ?? '') })));
  /** The library's modules, by the last part of each theorem's name. */
  const library = once(async () => {
    const modules = await read((await tree.list('library')).filter((path) => path.endsWith('.lean')));
    const theorems = modules.flatMap((module) =>
      Array.from(module.text.matchAll(THEOREM), ([, name]) => ({ name: lastPart(name!), module })),
    );
    return groupBy(theorems, ({ name }) => name);
  });
  return async (goal) => {
    const record = await readGoal(tree, goal);
    const lean = record && (await tree.read(record.lean));
    const name = lean && (await findIndex(tree, goal, statementSha(lean)))?.name;
    if (!name) return [];
    const search = (modules: { path: string; text: string }[]): Premise[] =>
      modules.flatMap(({ path, text }) => {
        const statement = statementIn(text, name);
        return statement === undefined ? [] : { goal, path, name, statement, text };
      });
    const { usual, spare } = proofPaths(goal);
    const [own] = search(await read([spare, usual]));
    return own ? [own] : search([...new Set((await library()).get(lastPart(name))?.map(({ module }) => module))]);
  };
}

/** A goal's proved sub-lemmas, newest split first, and then its proved dependencies. */
export async function premisesOf(tree: Tree, goal: GoalRecord): Promise<Premise[]> {
  const subs = (await readSplits(tree, goal.goal)).reverse().flatMap((split) => split.subs);
  const found = await Promise.all([...new Set([...subs, ...goal.deps])].map(proofFinder(tree)));
  return found.flatMap((modules) => modules.slice(0, 1));
}
