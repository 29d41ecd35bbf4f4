import pMap from 'p-map';
import type { Run } from '../core/cycle/result.js';
import { byCodeUnits } from '../core/strings.js';
import type { Draft } from '../git/tree.js';
import { recheck, type Answer, type Recheck } from '../layout/recheck.js';
import { reopen } from '../records/index.js';
import { accept } from './accept.js';
import { changeKept, family, isInDoubt, readKept, RECHECK, type Checked, type Kept } from './kept.js';
import { pieceOf } from './pieces.js';
import type { Project } from './project.js';
import type { Snapshot } from './snapshot.js';
import { gather, siteOf, type Site } from './splits.js';
import { restate } from './standing.js';

/** A stored answer that has no verdict in its goal's present context. */
interface Outdated {
  site: Site;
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

const giveUpKey = ({ root }: Site): string => `${root.id} ${root.context}`;

function outdatedAnswers(site: Site, { proof, refutation, splits, late }: Kept): Outdated[] {
  const stored: Outdated[] = [];
  const add = ({ context }: Checked, answer: Answer, run?: Run): void => {
    if (context !== site.root.context) stored.push({ site, answer, checkedIn: context, ...(run && { run }) });
  };
  if (proof) add(proof, { kind: 'proved', proof: proof.proof, restsOn: [] }, proof.run);
  if (refutation) add(refutation, { kind: 'refuted', refutation: refutation.refutation });
  for (const latest of splits.slice(-1)) add(latest, { kind: 'decomposed', split: latest.split });
  return [...stored, ...late.map(({ finding, run }) => ({ site, answer: finding, run }))];
}

async function* recheckGoal(project: Project, snapshot: Snapshot, site: Site, kept: Kept): AsyncGenerator<Rechecked> {
  const { context } = site.root;
  const isProved = kept.standing === 'proved' && kept.proof?.context === context;
  const { premises, earlier } = await gather(snapshot, site);
  for (const outdated of outdatedAnswers(site, kept)) {
    const { answer, checkedIn } = outdated;
    // A stored proof declares the sub-lemmas that it uses, and the latest split declares its own.
    const above = answer.kind === 'proved' ? [] : checkedIn === undefined ? premises : earlier;
    const verdict = await recheck(project.gate, answer, async () => ({
      piece: await pieceOf(project, snapshot, site, above),
    }));
    const tryAgain = verdict.kind === 'unchecked' && !isProved;
    if (tryAgain) {
      project.report(`A result in ${site.path} is kept, but could not be checked again: ${verdict.reason}`);
      project.givenUp.add(giveUpKey(site));
    }
    yield { ...outdated, verdict, context: tryAgain ? UNCHECKED : context };
  }
}

function lastCheck(kept: Kept, { kind }: Answer): Checked | undefined {
  return { proved: kept.proof, refuted: kept.refutation, decomposed: kept.splits.at(-1) }[kind];
}

async function storeVerdict(draft: Draft, snapshot: Snapshot, rechecked: Rechecked): Promise<void> {
  const { site, answer, run, checkedIn, verdict, context } = rechecked;
  const holds = verdict.kind === 'holds';
  if (checkedIn === undefined) {
    if (context === UNCHECKED) return;
    await changeKept(draft, site.id, (kept) => {
      kept.late = kept.late.filter((other) => other.run.id !== run!.id);
      // It may hold again once the user has finished their edit.
      if (!holds && answer.kind === 'proved')
        kept.proof ??= { proof: answer.proof, restsOn: [], name: '', run: run!, context, holds };
    });
  } else if (lastCheck(await readKept(draft, site.id), answer)?.context !== checkedIn) {
    // Another process has stored its verdict, or a newer answer, meanwhile.
    return;
  } else if (!holds || !run) {
    await changeKept(draft, site.id, (kept) => Object.assign(lastCheck(kept, answer)!, { context, holds }));
    if (answer.kind !== 'decomposed') await restate(draft, [site.id]);
    else if (!holds) await reopen(draft, site.id);
  }
  if (holds && run) await accept({ draft, snapshot, site }, { finding: verdict.answer, run });
}

async function commit(project: Project, marked: string[], verdicts: Rechecked[]): Promise<void> {
  await project.store.write('Check results against the changed files', async (draft) => {
    const snapshot = await project.snapshot(draft);
    for (const rechecked of verdicts) {
      const { id, root } = rechecked.site;
      if ((await snapshot.find(id))?.goal.context === root.context) await storeVerdict(draft, snapshot, rechecked);
    }
    for (const id of marked) {
      const goal = (await snapshot.find(id))?.goal;
      const isDue =
        goal &&
        !goal.declaration.skipped &&
        (await family(draft, id)).some(({ kept }) => isInDoubt(kept, goal.context));
      if (!isDue) draft.remove(`${RECHECK}/${id}`);
    }
  });
}

/** Rechecks the answers of the goals that are marked. One that no longer holds leaves its goal open, with no demotion. */
export async function recheckResults(project: Project): Promise<void> {
  const snapshot = await project.snapshot();
  const marked: string[] = [];
  const sites: Site[] = [];
  for (const path of await snapshot.tree.list(RECHECK)) {
    const id = path.slice(RECHECK.length + 1);
    const site = await siteOf(snapshot, id);
    if (site && (!snapshot.isCurrent(site.path) || project.givenUp.has(giveUpKey(site)))) continue;
    marked.push(id);
    if (site) sites.push(site);
  }
  if (marked.length === 0) return;
  if (sites.length > 0)
    project.report(`Checking the results of ${sites.length} goal${sites.length === 1 ? '' : 's'} again`);
  // Down each file once, so that Lean can reuse what it has elaborated.
  sites.sort((a, b) => byCodeUnits(a.path, b.path) || a.root.index - b.root.index);
  const verdicts: Rechecked[] = [];
  const recheckFamily = async (root: Site): Promise<void> => {
    for (const { goal, kept } of await family(snapshot.tree, root.id)) {
      for await (const verdict of recheckGoal(project, snapshot, { ...root, id: goal }, kept)) verdicts.push(verdict);
    }
  };
  await pMap(sites, recheckFamily, { concurrency: project.jobs }).finally(() => commit(project, marked, verdicts));
}
