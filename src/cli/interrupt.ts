import { EXIT } from './exit.js';
import type { Terminal } from './output/terminal.js';

/** Every child process is tethered and every step can be resumed, so leaving at once is always safe. */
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
