import type { Gate } from '../gate.js';
import type { Checker, Session } from './index.js';

/**
 * The same checker, but its checks run in the gate's compiler, which has loaded the imports and read the file for the
 * survey. It suits a short search in the user's own text: a check that cannot be cancelled ends that process, and throws.
 */
export function inGate(checker: Checker, gate: Gate): Checker {
  return {
    ...checker,
    async use(file, upTo, work, signal) {
      const plugin = await checker.plugin(file.toolchain);
      const preloaded = new Set<string>();
      const session: Session = {
        document: file.text.slice(0, upTo),
        async check(tail, seconds) {
          // The check in hand is left to end, since the final check of the proofs needs this process.
          signal?.throwIfAborted();
          const { diagnostics, spent } = await gate.probe(file, { upTo, tail, plugin, seconds });
          if (diagnostics && spent <= seconds) return { kind: 'done', diagnostics, spent };
          return { kind: 'unchecked', cause: 'deadline', reason: 'Lean did not finish in time.', spent };
        },
        async preload(tail) {
          if (!preloaded.has(tail)) await gate.probe(file, { upTo, tail, plugin });
          preloaded.add(tail);
        },
      };
      return work(session);
    },
  };
}
