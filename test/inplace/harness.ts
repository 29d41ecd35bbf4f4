import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { openGate } from '../../src/lean/gate/index.js';
import { applyChanges } from '../../src/layout/apply.js';
import { inPlaceLayout } from '../../src/inplace/index.js';
import { openWorkspace } from '../../src/lake/index.js';
import { tools } from '../support/lean.js';
import { scratch, writeFiles } from '../support/scratch.js';
import { testStore } from '../support/store.js';

const report = () => {};
export const gate = openGate({ tools, jobs: 2, report });
afterAll(() => gate.close());

/** A warm Lean serves one folder, so the tests take turns in it. */
const shared = scratch();

function refilled(files) {
  for (const name of readdirSync(shared)) rmSync(join(shared, name), { recursive: true });
  writeFiles(shared, files);
  return shared;
}

/** The real thing, which notes each call and lets a test step in first. */
function watched(real, calls, hooks) {
  return new Proxy(real, {
    get:
      (_, method) =>
      async (...args) => {
        calls.push(method);
        return (await hooks[method]?.(...args)) ?? real[method](...args);
      },
  });
}

/** A user's project, with the in-place layout over the real gate, workspace and repository. */
export async function project(files, { root = refilled(files) } = {}) {
  const stateDir = scratch();
  const store = await testStore(stateDir);
  const [calls, hooks] = [[], {}];
  /** As a new command would make it. */
  const layoutFor = (scope = '') => {
    const workspace = openWorkspace({ root, stateDir, tools, jobs: 2, untrusted: false, report });
    const [watchedWorkspace, watchedGate] = [workspace, gate].map((real) => watched(real, calls, hooks));
    return inPlaceLayout({ root, scope, store, workspace: watchedWorkspace, gate: watchedGate, jobs: 2, report });
  };
  const layout = layoutFor();

  async function facts(kind) {
    const tree = await store.head();
    const paths = (await tree.list('')).filter((path) => layout.holdsFact(path));
    const all = await Promise.all(paths.map(async (path) => layout.readFact(path, await tree.read(path))));
    expect(all.filter((fact) => fact.kind === 'malformed')).toEqual([]);
    return all.filter((fact) => fact.kind === kind);
  }
  const places = async () => (await facts('file')).flatMap((fact) => fact.places);
  const idOf = async (name) => (await places()).find((place) => place.declaration === name)?.goal ?? name;
  const record = async (name) => {
    const id = await idOf(name);
    return (await facts('goal')).find(({ goal }) => goal === id);
  };

  /** What `status` would say of each of the user's goals. */
  async function outcomes() {
    const [proved, notes, goals] = await Promise.all(['proved', 'note', 'goal'].map(facts));
    const outcome = ({ goal: id, skipped }) => {
      const about = ({ goal }) => goal === id;
      if (skipped) return 'skipped';
      if (proved.some(about)) return 'proved';
      const { restsOn, counterexample } = notes.find(about) ?? {};
      if (goals.find(about).status === 'flagged') return `refuted by ${counterexample}`;
      return restsOn ? `rests on ${restsOn.join(', ')}` : goals.find(about).status;
    };
    return Object.fromEntries((await places()).map((place) => [place.declaration, outcome(place)]));
  }

  /** A cycle's result, which has not landed yet. */
  async function attempt(name, find) {
    const goal = await idOf(name);
    const { piece, context, extra } = await layout.open(goal);
    const run = {
      id: randomUUID(),
      agent: 'test',
      provider: 'test',
      attempts: 1,
      solveSeconds: 1,
      ended: '2027-01-01T00:00:00Z',
    };
    return JSON.parse(JSON.stringify({ goal, context, extra, run, finding: await find(piece, goal) }));
  }
  const accepted = (verdict) => {
    if (verdict.kind !== 'accepted') throw new Error(verdict.reason);
    return verdict;
  };
  const proofOf = (name, fills, helpers = []) =>
    attempt(name, async (piece, goal) => {
      const proof = fills ? { fills: [fills].flat(), helpers } : await layout.assemble(goal);
      return { kind: 'proved', proof, restsOn: accepted(await gate.proof(piece, proof)).restsOn };
    });
  const failureOf = (name) => attempt(name, () => ({ kind: 'failed' }));
  const land = (result) => store.write('Land', (draft) => layout.land(draft, result, {}));

  return {
    ...{ root, store, layout, layoutFor, hooks, facts, idOf, record, outcomes, proofOf, failureOf, land },
    read: (path) => readFileSync(join(root, path), 'utf8'),
    write: (changed) => writeFiles(root, changed),
    /** With no fills, the proof is assembled from the latest split. */
    prove: async (name, fills, helpers) => land(await proofOf(name, fills, helpers)),
    async refute(name, script, values) {
      const refutation = { proof: { helpers: [], fills: [script] }, values };
      const find = async (piece) =>
        accepted(await gate.refutation(piece, refutation)) && { kind: 'refuted', refutation };
      await land(await attempt(name, find));
    },
    /** `glue` is given the sub-lemmas' names. Gives the sub-goals' ids. */
    async split(name, statements, glue) {
      const result = await attempt(name, async (piece, goal) => {
        const { nameFor } = await layout.splitRequest(goal);
        const lemmas = statements.map((statement, index) => ({ name: nameFor(index), statement }));
        const split = { lemmas, proof: { helpers: [], fills: [glue(...lemmas.map((lemma) => lemma.name))] } };
        return accepted(await gate.split(piece, split)) && { kind: 'decomposed', split };
      });
      await land(result);
      return (await facts('decomposition'))
        .filter(({ goal }) => goal === result.goal)
        .flatMap(({ subs }) => subs)
        .sort()
        .slice(-statements.length);
    },
    async apply(allowConditional = false) {
      const pending = await layout.pendingChanges({ allowConditional });
      expect((await applyChanges(root, pending.changes)).stale).toEqual([]);
      return pending;
    },
    /** The calls that could start Lean or Lake while `work` runs. */
    async leanCalls(work) {
      calls.length = 0;
      await work();
      return calls.filter((method) => method !== 'listSources' && method !== 'configurationStamp');
    },
  };
}

export async function synced(files) {
  const made = await project(files);
  await made.layout.sync();
  return made;
}
