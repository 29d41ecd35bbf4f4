import { InfrastructureError } from '../core/errors.js';
import type { Accepted, Verdict } from '../core/goal/proof.js';
import { UnworkableGoal } from '../layout/layout.js';
import { reopen } from '../records/index.js';
import { byCodeUnits } from '../core/strings.js';
import { accept, type Present } from './accept.js';
import { changeKept, family, isInDoubt, readKept, RECHECK, type Kept, type Late } from './kept.js';
import { inParallel } from './parallel.js';
import { pieceOf } from './pieces.js';
import type { Project } from './project.js';
import type { Snapshot } from './snapshot.js';
import { gather, siteOf, type Premise, type Site } from './splits.js';
import { restate } from './standing.js';

/** Writes what a check has shown. Another process may have done so first. */
type Ruling = (present: Present) => Promise<void>;

/** With no `accepted`, the finding does not hold for now. `context` is what it has been judged in. */
type Judge = (finding: Late['finding'], premises?: Premise[]) => Promise<{ accepted?: Accepted; context: string }>;

/** It is no goal's context, so a result that the gate could not finish stays in doubt for the next command. */
const UNJUDGED = '';

const doubtKey = ({ root }: Site): string => `${root.id} ${root.context}`;

function judgeAt(project: Project, snapshot: Snapshot, site: Site, kept: Kept): Judge {
  const { context } = site.root;
  const needsNoMore = kept.standing === 'proved' && kept.proof?.context === context;
  const verdictOn = async (finding: Late['finding'], premises: Premise[]): Promise<Verdict | undefined> => {
    const piece = await pieceOf(project, snapshot, site, premises);
    if (finding.kind === 'refuted') return project.gate.refutation(piece, finding.refutation);
    const proof = finding.kind === 'proved' ? finding.proof : finding.split.proof;
    if (proof.fills.length !== piece.target.holes.length) return undefined;
    return finding.kind === 'proved' ? project.gate.proof(piece, proof) : project.gate.split(piece, finding.split);
  };
  return async (finding, premises = []) => {
    const verdict = await verdictOn(finding, premises).catch((error: unknown): Verdict | undefined => {
      if (error instanceof UnworkableGoal) return undefined;
      if (!(error instanceof InfrastructureError) || error.fatal) throw error;
      return { kind: 'unchecked', cause: 'crash', reason: error.message };
    });
    if (verdict?.kind === 'accepted') return { accepted: verdict, context };
    if (verdict?.kind !== 'unchecked') return { context };
    const message = `A result in ${site.path} is kept, but could not be checked again: ${verdict.reason}`;
    if (needsNoMore) return { context };
    project.report(message);
    project.givenUp.add(doubtKey(site));
    return { context: UNJUDGED };
  };
}

async function* ruleOnKept(judge: Judge, kept: Kept, now: string, earlier: Premise[]): AsyncGenerator<Ruling> {
  const { proof, refutation, splits } = kept;
  if (proof && proof.context !== now) {
    const finding = { kind: 'proved' as const, proof: proof.proof, restsOn: [] };
    const { accepted, context } = await judge(finding);
    yield async (present) => {
      const { draft, site } = present;
      if ((await readKept(draft, site.id)).proof?.context !== proof.context) return;
      if (accepted) return accept(present, { finding: { ...finding, restsOn: accepted.restsOn }, run: proof.run });
      await changeKept(draft, site.id, (next) => (next.proof = { ...proof, context, holds: false }));
      await restate(draft, [site.id]);
    };
  }
  if (refutation && refutation.context !== now) {
    const { accepted, context } = await judge({ kind: 'refuted', refutation: refutation.refutation }, earlier);
    yield async ({ draft, site }) => {
      if ((await readKept(draft, site.id)).refutation?.context !== refutation.context) return;
      await changeKept(draft, site.id, (next) => (next.refutation = { ...refutation, context, holds: !!accepted }));
      await restate(draft, [site.id]);
    };
  }
  const latest = splits.at(-1);
  if (latest && latest.context !== now) {
    const { accepted, context } = await judge({ kind: 'decomposed', split: latest.split }, earlier);
    yield async ({ draft, site }) => {
      const next = await changeKept(
        draft,
        site.id,
        ({ splits: made }) => (made[splits.length - 1] = { ...latest, context, holds: !!accepted }),
      );
      if (!accepted && next.splits.length === splits.length) await reopen(draft, site.id);
    };
  }
}

async function* ruleOnLate(judge: Judge, kept: Kept, premises: Premise[]): AsyncGenerator<Ruling> {
  for (const { finding, run } of kept.late) {
    const { accepted, context } = await judge(finding, finding.kind === 'proved' ? [] : premises);
    if (context === UNJUDGED) continue;
    yield async (present) => {
      const { draft, site } = present;
      await changeKept(draft, site.id, (next) => {
        next.late = next.late.filter((other) => other.run.id !== run.id);
        // It may hold again once the user has finished their edit.
        if (!accepted && finding.kind === 'proved') {
          next.proof ??= { proof: finding.proof, restsOn: [], name: '', run, context, holds: false };
        }
      });
      if (accepted)
        await accept(present, {
          finding: finding.kind === 'proved' ? { ...finding, restsOn: accepted.restsOn } : finding,
          run,
        });
    };
  }
}

async function* rulingsOn(project: Project, snapshot: Snapshot, site: Site, kept: Kept): AsyncGenerator<Ruling> {
  const judge = judgeAt(project, snapshot, site, kept);
  const { premises, earlier } = await gather(snapshot, site);
  yield* ruleOnKept(judge, kept, site.root.context, earlier);
  yield* ruleOnLate(judge, kept, premises);
}

async function commit(project: Project, marked: string[], rulings: { site: Site; ruling: Ruling }[]): Promise<void> {
  await project.store.write('Check results against the changed files', async (draft) => {
    const snapshot = await project.snapshot(draft);
    for (const { site, ruling } of rulings) {
      if ((await snapshot.find(site.id))?.goal.context === site.root.context) await ruling({ draft, snapshot, site });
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

/** Puts the marked goals' results through the gate again. One that no longer holds leaves its goal open, and no worse. */
export async function recheck(project: Project): Promise<void> {
  const snapshot = await project.snapshot();
  const marked: string[] = [];
  const sites: Site[] = [];
  for (const path of await snapshot.tree.list(RECHECK)) {
    const id = path.slice(RECHECK.length + 1);
    const site = await siteOf(snapshot, id);
    if (site && (!snapshot.isCurrent(site.path) || project.givenUp.has(doubtKey(site)))) continue;
    marked.push(id);
    if (site) sites.push(site);
  }
  if (marked.length === 0) return;
  if (sites.length > 0)
    project.report(`Checking the results of ${sites.length} goal${sites.length === 1 ? '' : 's'} again`);
  // Down each file once, so that Lean can reuse what it has elaborated.
  sites.sort((a, b) => byCodeUnits(a.path, b.path) || a.root.index - b.root.index);
  const rulings: { site: Site; ruling: Ruling }[] = [];
  try {
    await inParallel(project.jobs, sites, async (root) => {
      for (const { goal, kept } of await family(snapshot.tree, root.id)) {
        const site = { ...root, id: goal };
        for await (const ruling of rulingsOn(project, snapshot, site, kept)) rulings.push({ site, ruling });
      }
    });
  } finally {
    await commit(project, marked, rulings);
  }
}
