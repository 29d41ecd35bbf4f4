import { SEARCH_ATTRIBUTES } from '../core/cycle/cycle.js';
import { openDevServer, type DevServer } from '../tools/devServer.js';
import type { Context } from './context.js';

/** The project's own dev server. Nothing when `TEMPORAL_ADDRESS` names another. */
export async function projectServer({ env, tools, report }: Context, stateDir: string): Promise<DevServer | undefined> {
  if (env.TEMPORAL_ADDRESS) return undefined;
  return openDevServer({ stateDir, tools, report, searchAttributes: Object.values(SEARCH_ATTRIBUTES) });
}
