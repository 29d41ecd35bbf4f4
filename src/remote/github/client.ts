import { setTimeout as sleep } from 'node:timers/promises';
import { Octokit } from '@octokit/core';
import { paginateRest, type PaginateInterface } from '@octokit/plugin-paginate-rest';
import { RequestError } from '@octokit/request-error';
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import type { Board } from '../../board/schema.js';
import { takeTurn, turnLeft } from '../../board/database/locks.js';
import { InfrastructureError } from '../../core/errors.js';
import type { GitHubSite } from '../origin.js';
import { waitAfter, type Answer } from './limits.js';

export type Client = Octokit & { paginate: PaginateInterface };

/** GitHub understood a request, and would not do it. */
export class Refusal extends InfrastructureError {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message, { fatal: status === 401 });
  }
}

/** The token's limit is the whole swarm's, so a wait is kept on the board. */
const LIMIT = 'github-limit';
const DEADLINE_MS = 30_000;
const CACHED_ANSWERS = 1024;

const limited = (retryAfterMs: number): Error =>
  new InfrastructureError(`GitHub's rate limit lifts in ${Math.ceil(retryAfterMs / 1000)} s.`, { retryAfterMs });

/** Makes one request at a time, and asks again only for what has changed, which the primary limit does not count. */
export function openClient(site: GitHubSite, board: Board, pauseMs: number, closed: AbortSignal): Client {
  const client = new (Octokit.plugin(paginateRest))({
    auth: site.token,
    baseUrl: site.api,
    userAgent: 'unsorry-swarm',
  });
  const serially = pLimit(1);
  const cache = new LRUCache<string, Awaited<ReturnType<Client['request']>>>({ max: CACHED_ANSWERS });
  let strikes = 0;
  let nextWrite = 0;

  async function heed(answer: Answer): Promise<number> {
    const wait = waitAfter(answer, strikes, Date.now());
    strikes = wait > 0 && answer.status >= 400 ? strikes + 1 : 0;
    if (wait > (await turnLeft(board, LIMIT))) await takeTurn(board, LIMIT, LIMIT, wait);
    return wait;
  }

  /** The original error holds the request, and so is not kept as the cause. */
  function faultOf(error: Error, wait: number): Error {
    if (wait > 0) return limited(wait);
    const status = error instanceof RequestError && error.response ? error.status : undefined;
    const said = error.message.replaceAll(site.token, '[redacted]').slice(0, 300);
    if (status === undefined || status >= 500) return new InfrastructureError(`${site.api} gave no answer (${said}).`);
    const access = ` Check that GITHUB_TOKEN may write the contents and pull requests of ${site.owner}/${site.repo}.`;
    return new Refusal(`GitHub answered ${status} (${said}).${status <= 404 ? access : ''}`, status);
  }

  client.hook.wrap('request', (request, options) =>
    serially(async () => {
      const left = await turnLeft(board, LIMIT);
      if (left > 0) throw limited(left);
      const key = options.method === 'GET' ? client.request.endpoint.parse(options).url : undefined;
      const cached = key === undefined ? undefined : cache.get(key);
      if (key === undefined) await sleep(Math.max(0, nextWrite - Date.now()));
      Object.assign(options.headers, { 'x-github-api-version': '2022-11-28' });
      if (cached?.headers.etag) options.headers['if-none-match'] = cached.headers.etag;
      options.request = { ...options.request, signal: AbortSignal.any([closed, AbortSignal.timeout(DEADLINE_MS)]) };
      try {
        const response = await request(options);
        // The cache keeps a copy, and gives copies, because pagination rewrites an answer in place.
        if (key !== undefined) cache.set(key, structuredClone(response));
        await heed(response);
        return response;
      } catch (error) {
        const { response, message } = error as RequestError;
        const wait = response ? await heed({ ...response, message }) : 0;
        // A page can be as it was, and yet have a new page after it.
        if (cached && response?.status === 304)
          return { ...structuredClone(cached), headers: { ...cached.headers, ...response.headers } };
        throw faultOf(error as Error, wait);
      } finally {
        if (key === undefined) nextWrite = Date.now() + pauseMs;
      }
    }),
  );
  return client;
}
