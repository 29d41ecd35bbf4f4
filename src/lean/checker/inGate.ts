import type { Gate } from '../gate.js';
import type { Checker, Session } from './index.js';

/** The compiler cannot cancel a check, and its end costs the imports, so it is given this much more CPU time. */
const GRACE_SECONDS = 2;

/**
 * The same checker, but its checks run in the gate's compiler, which has loaded the imports and read the file for the
 * survey. It suits a short search in the user's own text: a check that outlasts its grace ends that process, and throws.
 */
export function inGate(checker: Checker, gate: Gate): Checker {
  return {
    ...checker,
    async use(file, upTo, work, signal) {
      const plugin = await checker.plugin(file.toolchain);
      const preloaded = new Set<string>();
      const session: Session = {
        document: file.text.slice(0, upTo),
        async check(tail, limit) {
          const { diagnostics, spent } = await gate.probe(
            file,
            { upTo, tail, plugin, seconds: limit + GRACE_SECONDS },
            signal,
          );
          if (spent <= limit) return { kind: 'done', diagnostics, spent };
          return { kind: 'unchecked', cause: 'deadline', reason: 'Lean did not finish in time.', spent };
        },
        async preload(tail) {
          if (!preloaded.has(tail)) await session.check(tail, Infinity);
          preloaded.add(tail);
        },
      };
      return work(session);
    },
  };
}
