import { isDeepStrictEqual } from 'node:util';
import pMap from 'p-map';
import { editRaw } from '../../core/leanText/source.js';
import type { Draft } from '../../git/tree.js';
import type { Change, Settlement } from '../../layout/layout.js';
import { digest } from '../digest.js';
import { readDisk } from '../disk.js';
import { withImports } from '../imports.js';
import { changeKept, readKept } from '../kept.js';
import type { Project } from '../project.js';
import type { Snapshot } from '../snapshot.js';
import { restate } from '../standing.js';
import { inWarmOrder, someFiles } from '../survey.js';
import { sync } from '../sync.js';
import { blame } from './blame.js';
import { checkFile, type Blame, type Fault } from './check.js';
import { readLedger, recordPasses, type Pass } from './ledger.js';
import { plan, type Splice } from './plan.js';
import { versionWith, type Version } from './version.js';

/** The files whose text or imports the proofs change. */
function affected(snapshot: Snapshot, version: Version): string[] {
  return [...version.base.texts.keys()].filter(
    (file) => version.standings.get(file)!.key !== snapshot.standings.get(file)!.key,
  );
}

/** Checks each affected file that has not passed in this form before. */
async function findFaults(project: Project, snapshot: Snapshot, version: Version): Promise<Map<string, Fault>> {
  const ledger = await readLedger(snapshot.tree);
  const splices = [...version.changed.values()].flatMap((file) => file.splices);
  const isUnconditional = splices.every(({ standing }) => standing !== 'conditional');
  const passOf = (file: string): Pass => {
    const { key } = version.standings.get(file)!;
    const claims = version.changed.get(file)?.splices.map(({ standing }) => standing === 'conditional');
    return {
      file,
      version: digest(snapshot.standings.get(file)!.key, key, claims),
      applied: isUnconditional ? key : undefined,
    };
  };
  const due = affected(snapshot, version).filter((file) => !ledger[file]?.passed.includes(passOf(file).version));
  if (due.length > 0) project.report(`Checking the proofs together in ${someFiles(due)}`);

  const faults = new Map<string, Fault>();
  const passes: Pass[] = [];
  const order = inWarmOrder(due, (file) => snapshot.standings.get(file)!.depth, version.base);
  const check = async (file: string): Promise<void> => {
    const fault = await checkFile(project, snapshot, version, file);
    if (fault) faults.set(file, fault);
    else passes.push(passOf(file));
  };
  await pMap(order, check, { concurrency: project.jobs }).finally(async () => {
    if (passes.length > 0) await project.store.write('Record files that check', (draft) => recordPasses(draft, passes));
  });
  return faults;
}

async function isKept(draft: Draft, { goal, proof }: Splice): Promise<boolean> {
  const kept = (await readKept(draft, goal.id)).proof;
  return kept?.context === goal.context && isDeepStrictEqual(kept.proof, proof);
}

async function revoke(
  project: Project,
  snapshot: Snapshot,
  file: string,
  blamed: Blame[],
): Promise<Settlement['revoked']> {
  return project.store.write(`Revoke proofs that break ${file}`, async (draft) => {
    const revoked: Settlement['revoked'] = [];
    for (const { splice, reason } of blamed) {
      if (!(await isKept(draft, splice))) continue;
      await changeKept(draft, splice.goal.id, (kept) => {
        kept.proof = undefined;
        kept.revoked.push({ proof: splice.proof, file, key: snapshot.standings.get(file)!.key });
      });
      await restate(draft, [splice.goal.id]);
      revoked.push({ goal: splice.goal.id, reason });
    }
    return revoked;
  });
}

async function promoteTogether(project: Project, joint: Splice[]): Promise<void> {
  await project.store.write('Promote proofs that check together', async (draft) => {
    for (const splice of joint) if (!(await isKept(draft, splice))) return;
    const together = new Set(joint.map(({ goal }) => goal.id));
    await restate(draft, [...together], together);
  });
}

/** Nothing when the user has edited, during the checks, a file that they depend on. */
async function changesOnDisk(project: Project, snapshot: Snapshot, version: Version): Promise<Change[] | undefined> {
  const disk = await readDisk(project.root, project.workspace);
  const { configuration, files } = snapshot.manifest;
  const relied = withImports(snapshot.graph, affected(snapshot, version));
  if (disk.configuration !== configuration || relied.some((path) => disk.files.get(path)?.hash !== files[path]?.hash)) {
    return undefined;
  }
  return [...version.changed].flatMap(([path, { edits }]) => {
    const file = disk.files.get(path);
    return file?.kind === 'text' ? [{ path, before: file.raw, after: editRaw(file.raw, edits) }] : [];
  });
}

/** The proofs that cannot be written while a file is unchecked: its own, or if it has none, those in its imports. */
function provedFor(snapshot: Snapshot, splices: Splice[], path: string): Splice[] {
  const own = splices.filter(({ file }) => file === path);
  const imports = new Set(withImports(snapshot.graph, [path]));
  return own.length > 0 ? own : splices.filter(({ file }) => imports.has(file));
}

export async function settle(project: Project, allowConditional: boolean): Promise<Settlement> {
  const revoked: Settlement['revoked'] = [];
  const withheld = new Map<string, string>();
  const outcome = (changes: Change[]): Settlement => ({
    changes,
    revoked,
    unchecked: Array.from(withheld, ([goal, reason]) => ({ goal, reason })),
  });
  for (;;) {
    await sync(project);
    const snapshot = await project.snapshot();
    const splices = await plan(snapshot, project.scope, allowConditional, withheld);
    if (splices.length === 0) return outcome([]);
    const version = await versionWith(snapshot, splices);
    const faults = await findFaults(project, snapshot, version);
    for (const [file, fault] of faults) {
      // A fault in an import may be the cause of this one, which the next round will show.
      const imports = withImports(snapshot.graph, [file]).slice(0, -1);
      if (imports.some((path) => faults.has(path))) continue;
      const found = await blame(project, snapshot, splices, file, fault);
      if (found.kind === 'known') revoked.push(...(await revoke(project, snapshot, file, found.blamed)));
      else {
        const reason = `${file} could not be checked, so the proofs that bear on it are kept and not written. ${found.reason}`;
        for (const { goal } of provedFor(snapshot, splices, file)) withheld.set(goal.id, reason);
      }
    }
    if (faults.size > 0) continue;
    const joint = splices.filter(({ standing }) => standing === 'joint');
    if (joint.length > 0) await promoteTogether(project, joint);
    const changes = joint.length > 0 ? undefined : await changesOnDisk(project, snapshot, version);
    if (changes) return outcome(changes);
  }
}
