import { isDeepStrictEqual } from 'node:util';
import type { Lemma, Proof, SplitRequest } from '../core/goal/proof.js';
import { freeStem } from '../core/leanText/names.js';
import { parentOf, type Goal } from './goals.js';
import { declaredNames, headOf, mentions, openLemma, provedLemma, withFreeNames } from './helpers.js';
import { hasProof, readResults, splitOf, type StoredSplit } from './results.js';
import type { Snapshot } from './snapshot.js';

/** A sub-lemma that has a proof, as the declarations that go above its parent. */
export interface Premise extends Lemma {
  helpers: string[];
}

/** Where a goal is: its file, and `root`, the user's declaration that it is or was split from. */
export interface GoalLocation {
  id: string;
  path: string;
  text: string;
  root: Goal;
}

export async function locate(snapshot: Snapshot, id: string): Promise<GoalLocation | undefined> {
  const found = await snapshot.find(id);
  const text = found && (await snapshot.sources()).texts.get(found.file);
  if (!found || text === undefined || found.goal.declaration.skipped) return undefined;
  return { id, path: found.file, text, root: found.goal };
}

export function isPrivate({ text, root }: GoalLocation): boolean {
  return headOf(text, root.declaration).isPrivate;
}

export async function lemmaOf(snapshot: Snapshot, sub: string): Promise<Lemma | undefined> {
  const stored = await splitOf(snapshot.tree, sub);
  return stored?.split.lemmas[stored.subs.indexOf(sub)];
}

/** The proofs that must not be offered again: those that broke a file as it still is, and one that rests on a refuted goal. */
export async function barredProofs(snapshot: Snapshot, goal: string): Promise<Proof[]> {
  const results = await readResults(snapshot.tree, goal);
  const revoked = results.revoked.filter(({ file, key }) => snapshot.fileContexts.get(file)?.key === key);
  const restsOnRefuted = results.proof?.holds && !hasProof(results) ? [results.proof] : [];
  return [...revoked, ...restsOnRefuted].map(({ proof }) => proof);
}

export async function isBarred(snapshot: Snapshot, goal: string, proof: Proof): Promise<boolean> {
  return (await barredProofs(snapshot, goal)).some((other) => isDeepStrictEqual(other, proof));
}

/** A conditional proof serves too: the parent's proof then rests on the same goals. */
async function premisesOf(
  snapshot: Snapshot,
  location: GoalLocation,
  stored: StoredSplit,
  taken: Set<string>,
): Promise<Premise[]> {
  const premises: Premise[] = [];
  for (const [index, lemma] of stored.split.lemmas.entries()) {
    const results = await readResults(snapshot.tree, stored.subs[index]!);
    if (!hasProof(results)) continue;
    const helpers = provedLemma(openLemma(lemma, isPrivate(location)), withFreeNames(results.proof!.proof, taken));
    premises.push({ ...lemma, helpers });
  }
  return premises;
}

/** What a goal can use of its splits. */
interface ProvedSubLemmas {
  /** Its whole proof, when the latest split is complete. */
  proof?: Proof;
  /** The proved sub-lemmas that `proof` does not declare, so that it can be checked below them. */
  premises: Premise[];
  /** Those of the splits before the latest. */
  earlier: Premise[];
}

export async function provedSubLemmas(snapshot: Snapshot, location: GoalLocation): Promise<ProvedSubLemmas> {
  const { splits } = await readResults(snapshot.tree, location.id);
  const latest = splits.at(-1);
  if (!latest) return { premises: [], earlier: [] };
  const taken = new Set(splits.flatMap(({ split }) => split.lemmas.map(({ name }) => name)));
  for (const name of declaredNames(latest.split.proof.helpers)) taken.add(name);
  const last = await premisesOf(snapshot, location, latest, taken);
  const earlier: Premise[] = [];
  for (const stored of splits.slice(0, -1)) earlier.push(...(await premisesOf(snapshot, location, stored, taken)));

  const glue = latest.split.proof;
  const proof = { helpers: [...last.flatMap(({ helpers }) => helpers), ...glue.helpers], fills: glue.fills };
  const isComplete = latest.holds && last.length === latest.subs.length;
  if (isComplete && !(await isBarred(snapshot, location.id, withPremises(proof, earlier))))
    return { proof, premises: earlier, earlier };
  return { premises: [...earlier, ...last], earlier };
}

/** Makes a proof stand alone, by putting the premises that it names among its helpers. */
export function withPremises(proof: Proof, premises: Premise[]): Proof {
  const used = premises.filter(({ name }) => mentions([...proof.helpers, ...proof.fills], name));
  return { helpers: [...used.flatMap(({ helpers }) => helpers), ...proof.helpers], fills: proof.fills };
}

function writtenName({ id, text, root: { declaration } }: GoalLocation): string {
  return headOf(text, declaration).name ?? `${declaration.kind}_${id.slice(-4)}`;
}

export async function splitRequest(snapshot: Snapshot, location: GoalLocation): Promise<SplitRequest> {
  const { splits } = await readResults(snapshot.tree, location.id);
  const own = parentOf(location.id) === undefined ? undefined : await lemmaOf(snapshot, location.id);
  const prefix = freeStem(location.text, own ? `${own.name}_` : `${writtenName(location)}_aux`);
  const used = splits.reduce((count, { subs }) => count + subs.length, 0);
  return { nameFor: (index) => `${prefix}${used + index + 1}`, earlier: splits.map(({ split }) => split) };
}
