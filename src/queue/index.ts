import type { Gate } from '../lean/gate.js';
import type { Layout, Store } from '../layout/layout.js';
import { holdsRecordFact, readRecordFact } from '../records/index.js';
import type { Workspace } from '../lake/workspace.js';
import { answerNotes, holdsAnswer } from './answers.js';
import { describe } from './describe.js';
import { land, statusOf } from './land.js';
import { unappliedChanges } from './merge/settle.js';
import { sync } from './merge/sync.js';
import { openGoal } from './open.js';
import { holdsPlace, readPlace } from './places.js';
import { holdsRefutation, readRefutation } from './refutations.js';
import { assemble, splitRequest } from './splits.js';
import { openSurveyor } from './surveyor.js';

export { isQueue } from './detect.js';
export { initQueue } from './init.js';

export interface Queue {
  root: string;
  store: Store;
  workspace: Workspace;
  gate: Gate;
}

export function queueLayout({ root, store, workspace, gate }: Queue): Layout {
  const surveyor = openSurveyor(root, workspace, gate);
  return {
    sync: () => sync(root, store, workspace),
    readFact: (path, text) =>
      (holdsPlace(path) ? readPlace : holdsRefutation(path) ? readRefutation : readRecordFact)(path, text),
    holdsFact: (path) => holdsRecordFact(path) || holdsRefutation(path) || holdsPlace(path) || holdsAnswer(path),
    jointFacts: answerNotes,
    open: async (goal) => openGoal(await store.head(), surveyor, goal),
    describe: async (goals) => describe(await store.head(), goals),
    assemble: async (goal) => assemble(await store.head(), goal),
    splitRequest: async (goal) => splitRequest(await store.head(), surveyor, goal),
    // Each proof is a module of its own, so none can break another.
    revokedProofs: async () => [],
    statusOf,
    land: (draft, result, { affinityFloor }) => land(draft, result, affinityFloor),
    async settle() {
      await sync(root, store, workspace);
      return { changes: await unappliedChanges(root, store), revoked: [] };
    },
  };
}
