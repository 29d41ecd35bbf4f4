import pMap from 'p-map';
import type { Run } from '../core/cycle/result.js';
import { byCodeUnits } from '../core/strings.js';
import type { Draft } from '../git/tree.js';
import { recheck, type Answer, type Recheck } from '../layout/recheck.js';
import { reopen } from '../records/index.js';
import { accept } from './land.js';
import { workpieceOf } from './open.js';
import { updateOutcomes } from './outcome.js';
import type { InPlace } from './project.js';
import {
  needsRecheck,
  readResults,
  RECHECK_MARKS,
  withSubGoals,
  writeResults,
  type GoalResults,
  type LastCheck,
} from './results.js';
import type { Snapshot } from './snapshot.js';
import { locate, provedSubLemmas, type GoalLocation } from './splits.js';

/** A stored answer that has no verdict in its goal's present context. */
interface Outdated {
  location: GoalLocation;
  answer: Answer;
  /** Present for a proof, and for any answer that is pending. */
  run?: Run;
  /** The context of its last verdict. An answer that is pending has none. */
  checkedIn?: string;
}

/** `context` is the one to store with the verdict. */
type Rechecked = Outdated & { verdict: Recheck; context: string };

/** Matches no real context, so the next command checks this answer again. */
const UNCHECKED = '';

const giveUpKey = ({ root }: GoalLocation): string => `${root.id} ${root.context}`;

function outdatedAnswers(location: GoalLocation, { proof, refutation, splits, pending }: GoalResults): Outdated[] {
  const stored: Outdated[] = [];
  const add = ({ context }: LastCheck, answer: Answer, run?: Run): void => {
    if (context !== location.root.context) stored.push({ location, answer, checkedIn: context, ...(run && { run }) });
  };
  if (proof) add(proof, { kind: 'proved', proof: proof.proof, restsOn: [] }, proof.run);
  if (refutation) add(refutation, { kind: 'refuted', refutation: refutation.refutation });
  for (const latest of splits.slice(-1)) add(latest, { kind: 'decomposed', split: latest.split });
  return [...stored, ...pending.map(({ finding, run }) => ({ location, answer: finding, run }))];
}

async function* recheckGoal(
  project: InPlace,
  snapshot: Snapshot,
  location: GoalLocation,
  results: GoalResults,
): AsyncGenerator<Rechecked> {
  const { context } = location.root;
  const isProved = results.outcome === 'proved' && results.proof?.context === context;
  const { premises, earlier } = await provedSubLemmas(snapshot, location);
  for (const outdated of outdatedAnswers(location, results)) {
    const { answer, checkedIn } = outdated;
    // A stored proof declares the sub-lemmas that it uses, and the latest split declares its own.
    const above = answer.kind === 'proved' ? [] : checkedIn === undefined ? premises : earlier;
    const verdict = await recheck(project.gate, answer, async () => ({
      piece: await workpieceOf(project, snapshot, location, above),
    }));
    const tryAgain = verdict.kind === 'unchecked' && !isProved;
    if (tryAgain) {
      project.report(`A result in ${location.path} is kept, but could not be checked again: ${verdict.reason}`);
      project.givenUp.add(giveUpKey(location));
    }
    yield { ...outdated, verdict, context: tryAgain ? UNCHECKED : context };
  }
}

async function storeVerdict(draft: Draft, snapshot: Snapshot, rechecked: Rechecked): Promise<void> {
  const { location, answer, run, checkedIn, verdict, context } = rechecked;
  const holds = verdict.kind === 'holds';
  const results = await readResults(draft, location.id);
  const last = { proved: results.proof, refuted: results.refutation, decomposed: results.splits.at(-1) }[answer.kind];
  if (checkedIn === undefined) {
    if (context === UNCHECKED) return;
    results.pending = results.pending.filter((other) => other.run.id !== run!.id);
    // It may hold again once the user has finished their edit.
    if (!holds && answer.kind === 'proved')
      results.proof ??= { proof: answer.proof, restsOn: [], name: '', run: run!, context, holds };
    writeResults(draft, location.id, results);
  } else if (last?.context !== checkedIn) {
    // Another process has stored its verdict, or a newer answer, meanwhile.
    return;
  } else if (!holds || !run) {
    Object.assign(last, { context, holds });
    writeResults(draft, location.id, results);
    if (answer.kind !== 'decomposed') await updateOutcomes(draft, [location.id]);
    else if (!holds) await reopen(draft, location.id);
  }
  if (holds && run) await accept({ draft, snapshot, location }, { finding: verdict.answer, run });
}

async function commit(project: InPlace, marked: string[], verdicts: Rechecked[]): Promise<void> {
  await project.store.write('Check results against the changed files', async (draft) => {
    const snapshot = await project.snapshot(draft);
    for (const rechecked of verdicts) {
      const { id, root } = rechecked.location;
      if ((await snapshot.find(id))?.goal.context === root.context) await storeVerdict(draft, snapshot, rechecked);
    }
    for (const id of marked) {
      const goal = (await snapshot.find(id))?.goal;
      const isDue =
        goal &&
        !goal.declaration.skipped &&
        (await withSubGoals(draft, id)).some(({ results }) => needsRecheck(results, goal.context));
      if (!isDue) draft.remove(`${RECHECK_MARKS}/${id}`);
    }
  });
}

/** Rechecks the answers of the goals that are marked. One that no longer holds leaves its goal open, with no demotion. */
export async function recheckResults(project: InPlace): Promise<void> {
  const snapshot = await project.snapshot();
  const marked: string[] = [];
  const locations: GoalLocation[] = [];
  for (const path of await snapshot.tree.list(RECHECK_MARKS)) {
    const id = path.slice(RECHECK_MARKS.length + 1);
    const location = await locate(snapshot, id);
    if (location && (!snapshot.isCurrent(location.path) || project.givenUp.has(giveUpKey(location)))) continue;
    marked.push(id);
    if (location) locations.push(location);
  }
  if (marked.length === 0) return;
  if (locations.length > 0)
    project.report(`Checking the results of ${locations.length} goal${locations.length === 1 ? '' : 's'} again`);
  // Down each file once, so that Lean can reuse what it has elaborated.
  locations.sort((a, b) => byCodeUnits(a.path, b.path) || a.root.index - b.root.index);
  const verdicts: Rechecked[] = [];
  const recheckTree = async (root: GoalLocation): Promise<void> => {
    for (const { goal, results } of await withSubGoals(snapshot.tree, root.id)) {
      for await (const verdict of recheckGoal(project, snapshot, { ...root, id: goal }, results))
        verdicts.push(verdict);
    }
  };
  await pMap(locations, recheckTree, { concurrency: project.jobs }).finally(() => commit(project, marked, verdicts));
}
