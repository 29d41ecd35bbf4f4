import type { Checker, Session } from '../lean/checker/index.js';
import type { Gate } from '../lean/gate.js';

/** How long Lean may go on with a request that nobody waits for. Loading a large library fits in it. */
const GRACE_MS = 60_000;

/**
 * Aborting a request to Lean ends its process, and the next request would load the imports again. So `work` is given a
 * signal that fires only if it is still going some time after `signal` has.
 */
async function withGrace<T>(signal: AbortSignal | undefined, work: (late: AbortSignal) => Promise<T>): Promise<T> {
  signal?.throwIfAborted();
  const late = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  const onAbort = (): void => void (timer = setTimeout(() => late.abort(signal!.reason), GRACE_MS));
  signal?.addEventListener('abort', onAbort, { once: true });
  try {
    return await work(late.signal);
  } finally {
    signal?.removeEventListener('abort', onAbort);
    clearTimeout(timer);
  }
}

function stoppingBetweenChecks(session: Session, signal: AbortSignal | undefined): Session {
  return {
    ...session,
    async check(...request) {
      signal?.throwIfAborted();
      return session.check(...request);
    },
    async preload(...request) {
      signal?.throwIfAborted();
      return session.preload(...request);
    },
  };
}

/** A checker whose searches stop after the check in hand, and leave their process warm. */
export function patientChecker(checker: Checker): Checker {
  return {
    ...checker,
    use: (file, upTo, work, signal) =>
      withGrace(signal, (late) =>
        checker.use(file, upTo, (session) => work(stoppingBetweenChecks(session, signal)), late),
      ),
  };
}

/** A gate whose processes outlast the requests that are given up. */
export function patientGate(gate: Gate): Gate {
  return {
    ...gate,
    survey: (file, signal, options) => withGrace(signal, (late) => gate.survey(file, late, options)),
    fills: (piece, proof, signal) => withGrace(signal, (late) => gate.fills(piece, proof, late)),
    holeRefutation: (piece, hole, refutation, signal) =>
      withGrace(signal, (late) => gate.holeRefutation(piece, hole, refutation, late)),
    proof: (piece, proof, signal) => withGrace(signal, (late) => gate.proof(piece, proof, late)),
    sketch: (piece, proof, signal) => withGrace(signal, (late) => gate.sketch(piece, proof, late)),
    refutation: (piece, refutation, signal) => withGrace(signal, (late) => gate.refutation(piece, refutation, late)),
  };
}
