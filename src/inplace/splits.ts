import { isDeepStrictEqual } from 'node:util';
import { freeStem } from '../core/leanText/names.js';
import type { Lemma, Proof, SplitRequest } from '../core/goal/proof.js';
import { parentOf, type Goal } from './goals.js';
import { declaredNames, headOf, mentions, openLemma, provedLemma, withFreeNames } from './helpers.js';
import { hasProof, readKept, splitOf, type KeptSplit } from './kept.js';
import type { Snapshot } from './snapshot.js';

/** A sub-lemma that has a proof, as the declarations that go above its parent. */
export interface Premise extends Lemma {
  helpers: string[];
}

/** A goal or sub-goal, with the user's goal that it stands above and the text of their file. */
export interface Site {
  id: string;
  path: string;
  text: string;
  root: Goal;
}

export async function siteOf(snapshot: Snapshot, id: string): Promise<Site | undefined> {
  const found = await snapshot.find(id);
  const text = found && (await snapshot.sources()).texts.get(found.file);
  if (!found || text === undefined || found.goal.declaration.skipped) return undefined;
  return { id, path: found.file, text, root: found.goal };
}

export function isPrivate({ text, root }: Site): boolean {
  return headOf(text, root.declaration).isPrivate;
}

export async function lemmaOf(snapshot: Snapshot, sub: string): Promise<Lemma | undefined> {
  const made = await splitOf(snapshot.tree, sub);
  return made?.split.lemmas[made.subs.indexOf(sub)];
}

export async function barredProofs(snapshot: Snapshot, goal: string): Promise<Proof[]> {
  const kept = await readKept(snapshot.tree, goal);
  const revoked = kept.revoked.filter(({ file, key }) => snapshot.standings.get(file)?.key === key);
  const restsOnRefuted = kept.proof?.holds && !hasProof(kept) ? [kept.proof] : [];
  return [...revoked, ...restsOnRefuted].map(({ proof }) => proof);
}

export async function isBarred(snapshot: Snapshot, goal: string, proof: Proof): Promise<boolean> {
  return (await barredProofs(snapshot, goal)).some((other) => isDeepStrictEqual(other, proof));
}

/** A conditional proof serves too: the parent's proof then rests on the same goals. */
async function premisesOf(snapshot: Snapshot, site: Site, made: KeptSplit, taken: Set<string>): Promise<Premise[]> {
  const premises: Premise[] = [];
  for (const [index, lemma] of made.split.lemmas.entries()) {
    const kept = await readKept(snapshot.tree, made.subs[index]!);
    if (!hasProof(kept)) continue;
    const helpers = provedLemma(openLemma(lemma, isPrivate(site)), withFreeNames(kept.proof!.proof, taken));
    premises.push({ ...lemma, helpers });
  }
  return premises;
}

/** What a goal's sub-lemmas give it. */
interface Gathered {
  /** Its whole proof, when the latest split is complete. */
  proof?: Proof;
  /** The proved sub-lemmas that `proof` does not declare, so that it can be checked below them. */
  premises: Premise[];
  /** Those of the splits before the latest. */
  earlier: Premise[];
}

export async function gather(snapshot: Snapshot, site: Site): Promise<Gathered> {
  const { splits } = await readKept(snapshot.tree, site.id);
  const latest = splits.at(-1);
  if (!latest) return { premises: [], earlier: [] };
  const taken = new Set(splits.flatMap(({ split }) => split.lemmas.map(({ name }) => name)));
  for (const name of declaredNames(latest.split.proof.helpers)) taken.add(name);
  const last = await premisesOf(snapshot, site, latest, taken);
  const earlier: Premise[] = [];
  for (const made of splits.slice(0, -1)) earlier.push(...(await premisesOf(snapshot, site, made, taken)));

  const glue = latest.split.proof;
  const proof = { helpers: [...last.flatMap(({ helpers }) => helpers), ...glue.helpers], fills: glue.fills };
  const isComplete = latest.holds && last.length === latest.subs.length;
  if (isComplete && !(await isBarred(snapshot, site.id, withPremises(proof, earlier))))
    return { proof, premises: earlier, earlier };
  return { premises: [...earlier, ...last], earlier };
}

/** Makes a proof stand alone, by putting the premises that it names among its helpers. */
export function withPremises(proof: Proof, premises: Premise[]): Proof {
  const used = premises.filter(({ name }) => mentions([...proof.helpers, ...proof.fills], name));
  return { helpers: [...used.flatMap(({ helpers }) => helpers), ...proof.helpers], fills: proof.fills };
}

function writtenName({ id, text, root: { declaration } }: Site): string {
  return headOf(text, declaration).name ?? `${declaration.kind}_${id.slice(-4)}`;
}

export async function splitRequest(snapshot: Snapshot, site: Site): Promise<SplitRequest> {
  const { splits } = await readKept(snapshot.tree, site.id);
  const own = parentOf(site.id) === undefined ? undefined : await lemmaOf(snapshot, site.id);
  const prefix = freeStem(site.text, own ? `${own.name}_` : `${writtenName(site)}_aux`);
  const used = splits.reduce((count, { subs }) => count + subs.length, 0);
  return { nameFor: (index) => `${prefix}${used + index + 1}`, earlier: splits.map(({ split }) => split) };
}
