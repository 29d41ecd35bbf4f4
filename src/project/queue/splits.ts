import { parseHeader } from '../../core/header.js';
import type { Proof, SplitRequest } from '../../core/proof.js';
import type { Tree } from '../layout.js';
import { nextSubNumber, readSplits } from '../records/index.js';
import { goalText, prepare, tryForm } from './open.js';
import { premiseOf } from './premises.js';
import type { Sound, Surveyor } from './surveyor.js';
import { commandsOf, namesOf } from './text/commands.js';
import { definitionsOf } from './text/compose.js';

/** The theorem's name as it is written, since `theorem List.foo` opens `List`, and a sub-lemma needs that too. */
function stemOf({ file, target }: Sound): string {
  const text = file.text.slice(target.span.start, target.span.end);
  const written = commandsOf(text).flatMap((command) => namesOf(text, command))[0]?.name ?? 'goal';
  let stem = `${written.replace(/«(.*?)»/g, (_, inside: string) => inside.replace(/^(?=\d)|\W+/g, '_'))}_s`;
  while (file.text.includes(stem.slice(stem.lastIndexOf('.') + 1))) stem = `${stem.slice(0, -1)}_s`;
  return stem;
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
