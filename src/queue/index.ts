import type { Workspace } from '../lake/workspace.js';
import type { Layout, Store } from '../layout/layout.js';
import type { Gate } from '../lean/gate.js';
import { answerNotes } from './answers.js';
import { statusOf } from './context.js';
import { describe } from './describe.js';
import { holdsFact, readFact } from './facts.js';
import { land } from './land.js';
import { unappliedChanges } from './merge/changes.js';
import { sync } from './merge/sync.js';
import { assemble, openGoal, splitRequest } from './open.js';
import { openSurveyor } from './surveyor.js';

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
    readFact,
    holdsFact,
    jointFacts: answerNotes,
    open: async (goal) => openGoal(await store.head(), surveyor, goal),
    describe: async (goals) => describe(await store.head(), goals),
    assemble: async (goal) => assemble(await store.head(), goal),
    splitRequest: async (goal) => splitRequest(await store.head(), surveyor, goal),
    // Each proof is a module of its own, so none can break another.
    revokedProofs: async () => [],
    statusOf,
    land: (draft, result, { affinityFloor }) => land(draft, result, affinityFloor),
    async pendingChanges() {
      await sync(root, store, workspace);
      return { changes: await unappliedChanges(root, store), revoked: [] };
    },
  };
}
