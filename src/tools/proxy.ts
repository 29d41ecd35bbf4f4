import { UsageError } from '../core/errors.js';
import type { Environment } from '../core/settings/index.js';

const VARIABLES = ['https_proxy', 'http_proxy', 'no_proxy'];
const LOOPBACK = /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/;

/** The proxy variables that are set, each under both its spellings: git and conda read only `http_proxy`, for one. */
export function proxyVariables(env: Environment): Environment {
  const found: Record<string, string> = {};
  for (const name of VARIABLES) {
    const value = (env[name] || env[name.toUpperCase()])?.trim();
    if (value) found[name] = found[name.toUpperCase()] = value;
  }
  return found;
}

/** As in curl, an entry stands for a host and its subdomains. It may name a port. */
function isExempt({ hostname, port, protocol }: URL, noProxy: string): boolean {
  const endpoint = `${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`;
  const names = [hostname.replace(/^\[|\]$/g, ''), hostname, endpoint];
  return noProxy
    .toLowerCase()
    .split(/[\s,]+/)
    .map((entry) => entry.replace(/^\*?\./, ''))
    .some((entry) => entry === '*' || names.some((name) => entry && `.${name}`.endsWith(`.${entry}`)));
}

/** The proxy that a request goes through, if any. A proxy on another machine could not reach a server on this one. */
export function proxyFor(url: URL, env: Environment): URL | undefined {
  const variables = proxyVariables(env);
  const name = url.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  const given = variables[name];
  if (!given || isExempt(url, variables.NO_PROXY ?? '')) return undefined;
  const address = given.includes('://') ? given : `http://${given}`;
  if (!/^https?:/i.test(address) || !URL.canParse(address)) {
    throw new UsageError(`${name} is not the address of an HTTP proxy. Give one such as http://HOST:3128.`);
  }
  const proxy = new URL(address);
  return LOOPBACK.test(url.hostname) && !LOOPBACK.test(proxy.hostname) ? undefined : proxy;
}
