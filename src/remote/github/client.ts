import { setTimeout as sleep } from 'node:timers/promises';
import { Octokit } from '@octokit/core';
import { paginateRest, type PaginateInterface } from '@octokit/plugin-paginate-rest';
import { RequestError } from '@octokit/request-error';
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import type { Board } from '../../board/schema.js';
import { acquireLock, lockTimeLeft } from '../../board/database/locks.js';
import { InfrastructureError } from '../../core/errors.js';
import { httpClient } from '../../tools/http.js';
import type { GitHubRepo } from '../origin.js';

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

/** All pods share the token's rate limit, so the wait is kept on the board, as a lock of this name. */
const LIMIT = 'github-limit';
const DEADLINE_MS = 30_000;
const CACHED_ANSWERS = 1024;

/** The parts of GitHub's response that say whether a rate limit was hit. */
interface Response {
  status: number;
  headers: Record<string, string | number | undefined>;
  message?: string;
}

const LEAST_WAIT_MS = 60_000;
const LONGEST_WAIT_MS = 3_600_000;

/**
 * How long to make no request after this response, by GitHub's documented rules; 0 when no limit was hit. `strikes`
 * counts the rate-limited responses in a row before this one.
 */
export function waitAfter({ status, headers, message = '' }: Response, strikes: number, now: number): number {
  const refused = status === 403 || status === 429;
  const asked = refused ? Number(headers['retry-after']) * 1000 : NaN;
  const spent = String(headers['x-ratelimit-remaining']) === '0';
  // The reset is a time on GitHub's clock, which the answer gives too.
  const reset = spent ? Number(headers['x-ratelimit-reset']) * 1000 - (Date.parse(String(headers.date)) || now) : NaN;
  const stated = [asked, reset].filter(Number.isFinite);
  if (stated.length > 0) return Math.min(LONGEST_WAIT_MS, Math.max(1000, ...stated));
  const limited = status === 429 || (refused && (spent || /rate limit|abuse/i.test(message)));
  return limited ? Math.min(LONGEST_WAIT_MS, LEAST_WAIT_MS * 2 ** strikes) : 0;
}

const rateLimitError = (retryAfterMs: number): Error =>
  new InfrastructureError(`GitHub's rate limit lifts in ${Math.ceil(retryAfterMs / 1000)} s.`, { retryAfterMs });

/** Makes one request at a time, and repeats a GET with its ETag, since the rate limit does not count a 304. */
export function openClient(github: GitHubRepo, board: Board, pauseMs: number, closed: AbortSignal): Client {
  const client = new (Octokit.plugin(paginateRest))({
    auth: github.token,
    baseUrl: github.api,
    userAgent: 'unsorry-swarm',
    request: { fetch: httpClient(github.proxies) },
  });
  const serially = pLimit(1);
  const cache = new LRUCache<string, Awaited<ReturnType<Client['request']>>>({ max: CACHED_ANSWERS });
  let strikes = 0;
  let nextWrite = 0;

  async function noteLimit(answer: Response): Promise<number> {
    const wait = waitAfter(answer, strikes, Date.now());
    strikes = wait > 0 && answer.status >= 400 ? strikes + 1 : 0;
    if (wait > (await lockTimeLeft(board, LIMIT))) await acquireLock(board, LIMIT, LIMIT, wait);
    return wait;
  }

  /** The original error holds the request, and so is not kept as the cause. */
  function faultOf(error: Error, wait: number): Error {
    if (wait > 0) return rateLimitError(wait);
    const status = error instanceof RequestError && error.response ? error.status : undefined;
    const said = error.message.replaceAll(github.token, '[redacted]').slice(0, 300);
    if (status === undefined || status >= 500)
      return new InfrastructureError(`${github.api} gave no answer (${said}).`);
    const access = ` Check that GITHUB_TOKEN may write the contents and pull requests of ${github.owner}/${github.repo}.`;
    return new Refusal(`GitHub answered ${status} (${said}).${status <= 404 ? access : ''}`, status);
  }

  client.hook.wrap('request', (request, options) =>
    serially(async () => {
      const left = await lockTimeLeft(board, LIMIT);
      if (left > 0) throw rateLimitError(left);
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
        await noteLimit(response);
        return response;
      } catch (error) {
        const { response, message } = error as RequestError;
        const wait = response ? await noteLimit({ ...response, message }) : 0;
        // The new headers are kept, because an unchanged page can have gained a next one.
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
