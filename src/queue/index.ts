import { coalesced } from '../core/coalesce.js';
import type { Layout } from '../layout/layout.js';
import { answerNotes } from './answers.js';
import { statusOf } from './context.js';
import { describe } from './describe.js';
import { holdsFact, readFact } from './facts.js';
import { land } from './land.js';
import { mergeWorkingTree, unappliedChanges } from './merge/sync.js';
import { assemble, openGoal, splitRequest } from './open.js';
import { recheckStashed, type Queue } from './recheck.js';
import { openSurveyor } from './surveyor.js';

export function queueLayout(queue: Queue): Layout {
  const { root, store, workspace, gate } = queue;
  const surveyor = openSurveyor(root, workspace, gate);
  const unfinished = new Set<string>();
  const recheck = coalesced(() => recheckStashed(queue, layout, unfinished));
  const layout: Layout = {
    async sync({ withoutLean } = {}) {
      await mergeWorkingTree(root, store, workspace);
      if (!withoutLean) await recheck();
    },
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
    async pendingChanges(options) {
      await layout.sync(options);
      return { changes: await unappliedChanges(root, store), revoked: [] };
    },
  };
  return layout;
}
