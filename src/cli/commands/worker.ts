import { createLogger } from '../../run/logger.js';
import { serve } from '../../run/serve.js';
import { EXIT, limitHeapGrowth, onInterrupt } from '../process.js';
import type { Terminal } from '../output/terminal.js';
import { createContext, type SettingFlags } from '../../run/context.js';
import { withProject } from '../../run/projects.js';

/** After the drain, cancelled steps and Lean's processes get this long to end. */
const CLOSING_MS = 8000;

export function workerCommand(plain: Terminal, path: string, flags: SettingFlags): Promise<number> {
  const terminal = { ...plain, env: { ...plain.env, UNSORRY_LOG_LEVEL: plain.env.UNSORRY_LOG_LEVEL || 'info' } };
  const { settings } = createContext(terminal, flags);
  const log = createLogger({ env: terminal.env, settings });
  terminal.divert((line) => log.info(line));
  const signal = onInterrupt(terminal, 'The worker is draining.', settings.drainSeconds * 1000 + CLOSING_MS);
  limitHeapGrowth();
  return withProject(terminal, path, flags, async (project, context) => {
    await serve(context, project, log, signal);
    return EXIT.done;
  });
}
