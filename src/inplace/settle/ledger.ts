import type { Draft, Tree } from '../../git/tree.js';
import { readJson, writeJson } from '../json.js';

/** What `settle` has learnt of each file, so that it need not be checked twice. */
export type Ledger = Record<
  string,
  {
    /** Stand for the last few versions of it, and of its imports, that passed. */
    passed: string[];
    /** The key that it will have once the unconditional proofs last settled are written. */
    applied?: string | undefined;
  }
>;

const LEDGER = 'snapshot/settled.json';

/** Enough for a user who goes back and forth between scopes, with and without conditional proofs. */
const VERSIONS_KEPT = 4;

export async function readLedger(tree: Tree): Promise<Ledger> {
  return (await readJson<Ledger>(tree, LEDGER)) ?? {};
}

export interface Pass {
  file: string;
  version: string;
  applied: string | undefined;
}

export async function recordPasses(draft: Draft, passes: Pass[]): Promise<void> {
  const ledger = await readLedger(draft);
  for (const { file, version, applied } of passes) {
    const earlier = ledger[file]?.passed.filter((other) => other !== version) ?? [];
    ledger[file] = { passed: [version, ...earlier].slice(0, VERSIONS_KEPT), applied: applied ?? ledger[file]?.applied };
  }
  writeJson(draft, LEDGER, ledger);
}
