import { Agent, fetch, Pool, ProxyAgent, type RequestInit } from 'undici';
import type { Environment } from '../core/settings/index.js';
import { proxyFor } from './proxy.js';

/** A `fetch` that honours `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY`. All of our HTTP requests are made with one. */
export function httpClient(env: Environment, timeouts: Pool.Options = {}): typeof globalThis.fetch {
  const pool = (origin: string | URL, options: object): Pool => new Pool(origin, { ...options, ...timeouts });
  const dispatcher = new Agent({
    factory(origin, options) {
      const proxy = proxyFor(new URL(origin), env);
      // Many proxies open tunnels only to port 443, so plain HTTP is forwarded.
      return proxy ? new ProxyAgent({ uri: proxy.href, proxyTunnel: false, factory: pool }) : pool(origin, options);
    },
  });
  return ((url: string, init?: RequestInit) =>
    fetch(url, { ...init, dispatcher })) as unknown as typeof globalThis.fetch;
}
