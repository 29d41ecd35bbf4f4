import { join } from 'node:path';
import { execaSync } from 'execa';
import { draftOver } from '../../src/git/draft.js';
import { publicData, scratch } from '../support/scratch.js';

export const ENDED = '2026-06-14T11:44:53.120Z';

export function result(goal, finding = { kind: 'failed' }, run = {}) {
  const base = { id: 'cycle-1', agent: 'pod-a', provider: 'tactics', attempts: 3, solveSeconds: 9.6, ended: ENDED };
  return { goal, context: '', finding, run: { ...base, ...run } };
}

/** A draft over an empty repository. */
export function emptyDraft() {
  return draftOver({ read: async () => undefined, list: async () => [], ids: async () => new Map() }, undefined);
}

export const filesOf = (draft) => Object.fromEntries([...draft.edits].filter(([, text]) => text !== undefined));

export function starvedQueue() {
  const root = scratch();
  execaSync('tar', ['xzf', join(publicData, 'starved-queue/records.tar.gz'), '-C', root]);
  return root;
}
