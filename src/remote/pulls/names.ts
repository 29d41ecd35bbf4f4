import type { Result } from '../../core/cycle/result.js';

/** A run has one branch, whichever pod lands it, so its pull request can always be found again. */
export const branchOf = ({ goal, run }: Result): string => `unsorry/${goal}/${run.id}`;

/** It cannot be a goal's branch, since no goal's id has an underscore. */
export const recordsBranch = (hash: string): string => `unsorry/_records/${hash}`;

/** The goal that an open pull request is work on: by the protocol's title, or by a branch of another such swarm. */
export function goalOf({ title, branch }: { title: string; branch: string }): string | undefined {
  return (/^prove\(([a-z0-9][a-z0-9-]*)\):/.exec(title) ?? /^unsorry\/([a-z0-9][a-z0-9-]*)\//.exec(branch))?.[1];
}

const WORDS = {
  proved: ['prove', 'proof', "Lean's kernel has accepted this proof of the goal as it is stated."],
  refuted: ['refute', 'counterexample', "Lean's kernel has accepted a proof of the goal's negation."],
  decomposed: ['decompose', 'sub-lemmas', "Lean's kernel has accepted the goal's proof from these sub-lemmas."],
  failed: ['affinity', 'failed run', 'No attempt proved the goal. This records the run and lowers its affinity.'],
} as const;

/** A commit message, whose first line is the pull request's title. It holds no text from a prover. */
export function describeResult({ goal, finding, run }: Result): string {
  const [verb, noun, body] = WORDS[finding.kind];
  return `${verb}(${goal}): ${noun} by ${run.agent}\n\n${body}`;
}
