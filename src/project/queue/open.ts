import { normalise } from '../../core/source.js';
import { UnworkableGoal, type Opened, type Tree } from '../layout.js';
import { readGoal, readRecordFact, sha256, type GoalRecord } from '../records/index.js';
import { UNREADABLE } from './merge/disk.js';
import { leanPath, proofPaths } from './paths.js';
import { definitionsModule, importStamp, Plan, workText } from './plan.js';
import { premisesOf, type Premise } from './premises.js';
import type { Examined, Sound, Surveyor } from './surveyor.js';
import { withOpenDefinitions, type GoalText } from './text/compose.js';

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
  return surveyor.goal(tree, await freeProofPath(tree, record.goal), normalise(text));
}

/** The fingerprints of the goals that this one was split from. */
async function ancestorsOf(tree: Tree, surveyor: Surveyor, goal: GoalRecord, left = MAX_DEPTH): Promise<string[]> {
  const source = readRecordFact(goal.src, (await tree.read(goal.src)) ?? '');
  const parent = left > 0 && source?.kind === 'decomposition' ? await readGoal(tree, source.goal) : undefined;
  if (!parent) return [];
  let posed = await pose(tree, surveyor, parent);
  if (posed.kind === 'sound') posed = await asShared(tree, surveyor, parent.goal, posed);
  const own = posed.kind === 'sound' ? [posed.target.fingerprint] : [];
  return [...own, ...(await ancestorsOf(tree, surveyor, parent, left - 1))];
}

const goalText = ({ file, target }: Sound): GoalText => ({ text: file.text, span: target.span });

/** The goal as posed, but with the names that its definitions have in their own module. */
export async function asShared(tree: Tree, surveyor: Surveyor, id: string, posed: Sound): Promise<Examined> {
  return surveyor.goal(tree, await freeProofPath(tree, id), withOpenDefinitions(goalText(posed)));
}

/** A form of the goal's file that compiles, and states what `posed` does. */
export interface Form {
  posed: Sound;
  work: Sound;
  premises: Premise[];
  shared: boolean;
}

/** Nothing when the imports collide with each other or with the goal, or change what its statement means. */
export async function tryForm(
  tree: Tree,
  surveyor: Surveyor,
  id: string,
  { original, premises, shared }: { original: Sound; premises: Premise[]; shared: boolean },
): Promise<Form | undefined> {
  const goal = goalText(original);
  const posed = shared ? await asShared(tree, surveyor, id, original) : original;
  if (posed.kind === 'faulty') return undefined;
  const text = workText(id, { goal, premises, shared });
  const work = await surveyor.goal(
    tree,
    await freeProofPath(tree, id),
    text,
    shared ? definitionsModule(id, goal) : [],
  );
  const same = work.kind === 'sound' && work.target.fingerprint === posed.target.fingerprint;
  return same ? { posed, work, premises, shared } : undefined;
}

export interface Prepared extends Form {
  record: GoalRecord;
  original: Sound;
}

/** The goal with as many of its premises as it can import. Nothing when it is gone. */
export async function prepare(tree: Tree, surveyor: Surveyor, id: string): Promise<Prepared | undefined> {
  const record = await readGoal(tree, id);
  if (record?.phase !== 'prove' || record.status === 'archived') return undefined;
  const original = await pose(tree, surveyor, record);
  if (original.kind === 'faulty') throw new UnworkableGoal(`${leanPath(id)}: ${original.problem}`);
  const [definitions] = definitionsModule(id, goalText(original));
  const shared = definitions !== undefined && (await tree.read(definitions[0])) !== undefined;
  const offered = await premisesOf(tree, record);
  let form = await tryForm(tree, surveyor, id, { original, premises: offered, shared });
  if (!form) {
    form = await tryForm(tree, surveyor, id, { original, premises: [], shared });
    form ??= { posed: original, work: original, premises: [], shared: false };
    for (const premise of offered) {
      const premises: Premise[] = [...form.premises, premise];
      form = (await tryForm(tree, surveyor, id, { original, premises, shared: form.shared })) ?? form;
    }
  }
  return { ...form, record, original };
}

export async function openGoal(tree: Tree, surveyor: Surveyor, id: string): Promise<Opened | undefined> {
  const prepared = await prepare(tree, surveyor, id);
  if (!prepared) return undefined;
  const { record, original, posed, work, premises, shared } = prepared;
  const { file, target } = work;
  const imported = await importStamp(tree, file.text);
  return {
    piece: {
      file,
      target,
      ...(posed.file.text !== file.text && { posed: posed.file }),
      premises: premises.map(({ name, statement }) => ({ name, statement })),
      ancestors: await ancestorsOf(tree, surveyor, record),
    },
    context: sha256(JSON.stringify([original.file.text, file.text, file.stamp, imported])),
    extra: Plan.parse({ goal: goalText(original), premises, shared, imported, target }),
  };
}
