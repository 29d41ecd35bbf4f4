import { commandsOf, namesOf } from '../core/leanText/commands.js';
import { parseHeader } from '../core/leanText/header.js';
import { freeStem } from '../core/leanText/names.js';
import type { Proof, SplitRequest } from '../core/goal/proof.js';
import type { Tree } from '../git/tree.js';
import { nextSubNumber, readSplits } from '../records/index.js';
import { goalText, prepare, tryForm } from './open.js';
import { premiseOf } from './premises.js';
import type { Sound, Surveyor } from './surveyor.js';
import { definitionsOf } from './text/compose.js';

function stemOf({ file, target }: Sound): string {
  const [written = 'goal'] = commandsOf(file.text.slice(target.span.start, target.span.end)).flatMap(namesOf);
  return freeStem(file.text, `${written}_s`);
}

/** Landing cannot ask Lean, so this is where the goal's definitions are shown to work from a module of their own. */
export async function splitRequest(tree: Tree, surveyor: Surveyor, id: string): Promise<SplitRequest | undefined> {
  const prepared = await prepare(tree, surveyor, id);
  // A `module` file's sub-lemmas would be private to their files.
  if (!prepared || parseHeader(prepared.posed.file.text).module) return undefined;
  const hasDefinitions = definitionsOf(goalText(prepared.posed)) !== undefined;
  if (hasDefinitions && !(await tryForm(tree, surveyor, id, { ...prepared, shared: true }))) return undefined;
  const [stem, first] = [stemOf(prepared.posed), await nextSubNumber(tree, id)];
  return {
    nameFor: (index) => `${stem}${first + index}`,
    earlier: (await readSplits(tree, id)).flatMap(({ split }) => split ?? []),
  };
}

/** The parent's proof from its latest split, once it can import every sub-lemma. */
export async function assemble(tree: Tree, id: string): Promise<Proof | undefined> {
  const latest = (await readSplits(tree, id)).at(-1);
  if (!latest?.split) return undefined;
  const proved = await Promise.all(latest.subs.map((sub) => premiseOf(tree, sub)));
  return proved.includes(undefined) ? undefined : latest.split.proof;
}
