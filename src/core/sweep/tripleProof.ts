export const PROOFS = {
  session: 'dead session',
  worktree: 'unusable worktree',
  activity: 'no recent activity',
} as const;
export type ProofName = keyof typeof PROOFS;

/** What one probe found. One that could not answer has proved nothing. */
export type Answer = { verdict: 'holds' | 'fails' | 'unknown'; evidence: string };

/** A task, as of one write. */
export interface TaskVersion {
  goal: string;
  version: number;
}

/** An answer, with the task as the probe read it. That is absent when the probe never ran. */
export type Probe = Answer & { seen?: TaskVersion };
export type Probes = Record<ProofName, Probe>;

const same = (seen: TaskVersion | undefined, task: TaskVersion): boolean =>
  seen?.goal === task.goal && seen.version === task.version;

const ISSUED = new WeakMap<object, TaskVersion>();
declare const brand: unique symbol;

/** The right to move one version of one task backward. Only `issueProof` makes one, and a copy of it is refused. */
export interface TripleProof {
  readonly [brand]: true;
  readonly probes: Probes;
}

/** Gives the triple proof only when all three proofs hold, and all were taken on this very version of the task. */
export function issueProof(task: TaskVersion, probes: Probes): TripleProof | undefined {
  const names = Object.keys(PROOFS) as ProofName[];
  if (!names.every((name) => probes[name].verdict === 'holds' && same(probes[name].seen, task))) return undefined;
  const proof = Object.freeze({ probes }) as TripleProof;
  ISSUED.set(proof, { goal: task.goal, version: task.version });
  return proof;
}

export function covers(proof: TripleProof, task: TaskVersion): boolean {
  return same(ISSUED.get(proof), task);
}

export function answersOf({ session, worktree, activity }: Probes): Record<ProofName, Answer> {
  const answer = ({ verdict, evidence }: Answer): Answer => ({ verdict, evidence });
  return { session: answer(session), worktree: answer(worktree), activity: answer(activity) };
}

/** A line for each proof, such as `dead session: holds (…)`. */
export function describeProofs(answers: Record<ProofName, Answer>): string[] {
  return (Object.keys(PROOFS) as ProofName[]).map(
    (name) => `${PROOFS[name]}: ${answers[name].verdict} (${answers[name].evidence})`,
  );
}
