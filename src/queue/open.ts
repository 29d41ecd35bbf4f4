import { byteOrderMarkError, normalise } from '../core/leanText/source.js';
import type { Tree } from '../git/tree.js';
import { UnworkableGoal, type Opened } from '../layout/layout.js';
import { readGoal, readRecordFact, sha256, type GoalRecord } from '../records/index.js';
import { UNREADABLE } from './merge/disk.js';
import { leanPath, proofPaths } from './paths.js';
import { definitionsModule, importStamp, Plan, workText } from './plan.js';
import { premisesOf, type Premise } from './premises.js';
import type { Examined, Sound, Surveyor } from './surveyor.js';
import type { GoalText } from './text/compose.js';

const MAX_DEPTH = 3;

/** The path that a goal's proof would take now. */
export async function freeProofPath(tree: Tree, id: string): Promise<string> {
  const { usual, spare } = proofPaths(id);
  return (await tree.read(usual)) === undefined ? usual : spare;
}

/** A goal as it was posed. It is elaborated at its proof's path, so that generated and private names are the same. */
async function pose(tree: Tree, surveyor: Surveyor, record: GoalRecord): Promise<Examined> {
  const path = leanPath(record.goal);
  if (record.lean !== path) return { kind: 'faulty', problem: `its record names ${record.lean} as its Lean file` };
  const text = await tree.read(path);
  if (text === undefined) return { kind: 'faulty', problem: 'it does not exist, or is a symbolic link' };
  if (text.startsWith(UNREADABLE)) return { kind: 'faulty', problem: text.slice(UNREADABLE.length) };
  const problem = byteOrderMarkError(text);
  if (problem) return { kind: 'faulty', problem };
  return surveyor.goal(tree, await freeProofPath(tree, record.goal), normalise(text));
}

/** The fingerprints of the goals that this one was split from. */
async function ancestorsOf(tree: Tree, surveyor: Surveyor, id: string, left = MAX_DEPTH): Promise<string[]> {
  const src = (await readGoal(tree, id))?.src ?? '';
  const source = readRecordFact(src, (await tree.read(src)) ?? '');
  const parent = left > 0 && source?.kind === 'decomposition' ? await readGoal(tree, source.goal) : undefined;
  if (!parent) return [];
  const posed = await pose(tree, surveyor, parent);
  const own = posed.kind === 'sound' ? [posed.target.fingerprint] : [];
  return [...own, ...(await ancestorsOf(tree, surveyor, parent.goal, left - 1))];
}

export const goalText = ({ file, target }: Sound): GoalText => ({ text: file.text, span: target.span });

/** One way to write a goal's library module. */
export interface Form {
  posed: Sound;
  premises: Premise[];
  shared: boolean;
}

type Checked = Form & { work: Sound };

/** Nothing when the imports collide with each other or with the goal, or change what its statement means. */
export async function tryForm(tree: Tree, surveyor: Surveyor, id: string, form: Form): Promise<Checked | undefined> {
  const goal = goalText(form.posed);
  const added = form.shared ? definitionsModule(id, goal) : [];
  const work = await surveyor.goal(tree, await freeProofPath(tree, id), workText(id, { ...form, goal }), added);
  return work.kind === 'sound' && work.target.fingerprint === form.posed.target.fingerprint
    ? { ...form, work }
    : undefined;
}

/** The goal with as many of its premises as it can import. Nothing when it is gone. */
export async function prepare(tree: Tree, surveyor: Surveyor, id: string): Promise<Checked | undefined> {
  const record = await readGoal(tree, id);
  if (record?.phase !== 'prove' || record.status === 'archived') return undefined;
  const posed = await pose(tree, surveyor, record);
  if (posed.kind === 'faulty') throw new UnworkableGoal(`${leanPath(id)}: ${posed.problem}`);
  const [definitions] = definitionsModule(id, goalText(posed));
  const shared = definitions !== undefined && (await tree.read(definitions[0])) !== undefined;
  const offered = await premisesOf(tree, record);
  const whole = await tryForm(tree, surveyor, id, { posed, premises: offered, shared });
  if (whole) return whole;
  const plain: Checked = { posed, work: posed, premises: [], shared: false };
  let form = (await tryForm(tree, surveyor, id, { ...plain, shared })) ?? plain;
  for (const premise of offered) {
    form = (await tryForm(tree, surveyor, id, { ...form, premises: [...form.premises, premise] })) ?? form;
  }
  return form;
}

export async function openGoal(tree: Tree, surveyor: Surveyor, id: string): Promise<Opened | undefined> {
  const prepared = await prepare(tree, surveyor, id);
  if (!prepared) return undefined;
  const { posed, work, premises, shared } = prepared;
  const { file } = work;
  // Sibling sub-lemmas are imported together, so their helpers must not be seen outside their own modules.
  const target = { ...work.target, privateHelpers: (await readGoal(tree, id))!.depth > 0 };
  const imported = await importStamp(tree, file.text);
  return {
    piece: {
      file,
      target,
      ...(posed.file.text !== file.text && { posed: posed.file }),
      premises: premises.map(({ name, statement }) => ({ name, statement })),
      ancestors: await ancestorsOf(tree, surveyor, id),
    },
    context: sha256(JSON.stringify([posed.file.text, file.text, file.stamp, imported])),
    extra: Plan.parse({ goal: goalText(posed), premises, shared, imported, target }),
  };
}
