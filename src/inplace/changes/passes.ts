import type { Draft, Tree } from '../../git/tree.js';
import { readJson, writeJson } from '../../records/json.js';

/** The checks with proofs written in that each file has passed, so that none is made twice. */
export type PassedChecks = Record<
  string,
  {
    /** Hashes of the last few versions of it and its imports that passed. */
    passed: string[];
    /** The key that it will have after `apply`. A file found with this key has had only our own proofs written. */
    applied?: string | undefined;
  }
>;

const PASSED_CHECKS = 'snapshot/settled.json';

/** Enough for a user who goes back and forth between scopes, with and without conditional proofs. */
const VERSIONS_KEPT = 4;

export async function readPassedChecks(tree: Tree): Promise<PassedChecks> {
  return (await readJson<PassedChecks>(tree, PASSED_CHECKS)) ?? {};
}

export interface Pass {
  file: string;
  version: string;
  applied: string | undefined;
}

export async function recordPasses(draft: Draft, passes: Pass[]): Promise<void> {
  const passedChecks = await readPassedChecks(draft);
  for (const { file, version, applied } of passes) {
    const earlier = passedChecks[file]?.passed.filter((other) => other !== version) ?? [];
    passedChecks[file] = {
      passed: [version, ...earlier].slice(0, VERSIONS_KEPT),
      applied: applied ?? passedChecks[file]?.applied,
    };
  }
  writeJson(draft, PASSED_CHECKS, passedChecks);
}
