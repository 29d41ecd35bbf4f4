import { SEARCH_ATTRIBUTES } from '../core/cycle/cycle.js';
import { UsageError } from '../core/errors.js';
import type { Environment } from '../core/settings/index.js';
import { findDevServer } from '../tools/devServer.js';

export interface WebUi {
  /** The address of the namespace's list of workflows. */
  workflows: string;
  /** The search attribute that holds a cycle's goal. */
  attribute: string;
}

const DEFAULT_UI = 'http://127.0.0.1:8233';
/** A dev server's Web UI is this far above its own port. */
const UI_OFFSET = 1000;

async function usualAddress({ TEMPORAL_ADDRESS: address }: Environment, stateDir: string): Promise<string | undefined> {
  if (!address) return (await findDevServer(stateDir))?.uiUrl ?? DEFAULT_UI;
  const [, host, port] = /^(localhost|127\.0\.0\.1):(\d+)$/.exec(address) ?? [];
  return host && `http://${host}:${Number(port) + UI_OFFSET}`;
}

/** Nothing for a server on another machine, unless its Web UI is `given`. */
export async function findWebUi(env: Environment, stateDir: string, given?: string): Promise<WebUi | undefined> {
  if (given !== undefined && !(/^https?:\/\/[^@?#]+$/.test(given) && URL.canParse(given))) {
    throw new UsageError(`--ui takes an http or https address with no password or query, such as ${DEFAULT_UI}.`);
  }
  const address = given ?? (await usualAddress(env, stateDir));
  if (address === undefined) return undefined;
  const namespace = encodeURIComponent((env.TEMPORAL_ADDRESS && env.TEMPORAL_NAMESPACE) || 'default');
  return {
    workflows: `${address.replace(/\/+$/, '')}/namespaces/${namespace}/workflows`,
    attribute: SEARCH_ATTRIBUTES.goal,
  };
}
