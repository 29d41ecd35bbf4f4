import { setFlagsFromString } from 'node:v8';
import type { Terminal } from './output/terminal.js';

export const EXIT = {
  done: 0,
  /** Some goal is not proved, a file does not compile, or a check says no. */
  unfinished: 1,
  usage: 2,
  infrastructure: 3,
  /** As shells report an end by Ctrl-C. */
  interrupted: 130,
} as const;

/** How long a stop may take. Leaving sooner is safe: child processes end with this one, and every step can be resumed. */
const PATIENCE_MS = 8000;

/** Fires on Ctrl-C or SIGTERM. A second one, or a stop that drags on, ends the process. */
export function onInterrupt(terminal: Terminal, message: string, patienceMs = PATIENCE_MS): AbortSignal {
  const interrupt = new AbortController();
  const leave = (): never => process.exit(EXIT.interrupted);
  for (const name of ['SIGINT', 'SIGTERM'] as const) {
    process.on(name, () => {
      if (interrupt.signal.aborted) leave();
      terminal.report(message);
      interrupt.abort();
      setTimeout(leave, patienceMs).unref();
    });
  }
  return interrupt.signal;
}

/** Left alone, V8 lets a heap grow to four times what is live before it collects, so a long run would seem to leak. */
export function limitHeapGrowth(): void {
  setFlagsFromString('--heap-growing-percent=30');
}
