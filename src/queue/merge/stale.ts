import { codeOf } from '../../core/leanText/lexer.js';
import { normalise } from '../../core/leanText/source.js';
import type { Tree } from '../../git/tree.js';
import { readRecordFact } from '../../records/index.js';
import { withImported } from '../imports.js';
import { proofPaths } from '../paths.js';
import { SNAPSHOT } from '../state.js';

/** An unapplied file, the goal that it is a result for, and the files and goals that it cannot stand without. */
export interface Pending {
  path: string;
  goal: string | undefined;
  imports: string[];
  subs: string[];
}

const OWNER = /^(?:goals|proof-runs|decompositions|refutations)\/([^./]+)\./;

/** The files whose meaning the working tree has changed: Lean whose code differs, and goal records that are gone. */
async function altered(tree: Tree, incoming: ReadonlyMap<string, string | undefined>): Promise<Set<string>> {
  const paths = new Set<string>();
  for (const [path, theirs] of incoming) {
    if (!path.endsWith('.lean') && theirs !== undefined) continue;
    const ours = await tree.read(path);
    if (ours === undefined || (theirs !== undefined && codeOf(ours) === codeOf(theirs))) continue;
    // A proof that arrives for a goal that we have proved too only takes the place of ours.
    if (path.startsWith('goals/') || (await tree.read(`${SNAPSHOT}/${path}`)) !== undefined) paths.add(path);
  }
  return paths;
}

async function describe(tree: Tree, paths: string[]): Promise<Pending[]> {
  const pending = await Promise.all(
    paths.map(async (path): Promise<Pending> => {
      const text = normalise((await tree.read(path))!);
      const fact = readRecordFact(path, text);
      const imported = path.endsWith('.lean') ? await withImported(tree, new Map([[path, text]])) : new Map();
      return {
        path,
        goal: fact?.kind === 'proved' ? fact.goal : OWNER.exec(path)?.[1],
        imports: [...imported.keys()],
        subs: fact?.kind === 'decomposition' ? fact.subs : [],
      };
    }),
  );
  const byPath = new Map(pending.map((file) => [file.path, file]));
  for (const { goal } of pending.filter((file) => file.path.startsWith('library/index/'))) {
    const { usual, spare } = proofPaths(goal ?? '');
    const proof = byPath.get(spare) ?? byPath.get(usual);
    if (proof) proof.goal = goal;
  }
  return pending;
}

/**
 * The unapplied files that must go, because the goal that they answer or a module that they import has changed in the
 * working tree. A split stands or falls whole, and what imports a file that goes, goes too.
 */
export async function staleResults(
  tree: Tree,
  unapplied: string[],
  incoming: ReadonlyMap<string, string | undefined>,
): Promise<Pending[]> {
  const broken = unapplied.length > 0 ? await altered(tree, incoming) : new Set<string>();
  if (broken.size === 0) return [];
  const goals = new Set([...broken].map((path) => /^goals\/([^./]+)\./.exec(path)?.[1]).filter(Boolean));
  const all = await describe(tree, unapplied);
  let kept = all;
  for (let before = -1; before !== kept.length;) {
    before = kept.length;
    kept = kept.filter(({ path, goal, imports, subs }) => {
      if (![goal, ...subs].some((id) => goals.has(id)) && !imports.some((file) => broken.has(file))) return true;
      for (const id of [goal ?? [], subs].flat()) goals.add(id);
      broken.add(path);
      return false;
    });
  }
  // A module of definitions belongs to no goal, and stays only while something imports it.
  const owned = kept.filter((file) => file.goal !== undefined);
  const needed = new Set(owned.flatMap((file) => [file.path, ...file.imports]));
  return all.filter(({ path }) => !needed.has(path));
}
