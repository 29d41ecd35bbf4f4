import { httpClient } from '../../../tools/http.js';
import { setAwakeTimeout } from '../../../tools/timers.js';
import type { ApiSettings } from '../settings.js';
import { promptText, type CallResult, type Call, type ReplySource } from '../source.js';
import { withoutRejectedField, documentedDialect } from './dialect.js';
import { classify, isFree, toApiError } from './errors.js';
import { send } from './request.js';
import { readStream } from './stream.js';

/** More than there are fields that a server can reject. */
const MOST_RESENDS = 8;

/** A model behind Anthropic's Messages API or chat completions. Temporal retries outages, so this does not. */
export function apiSource(settings: ApiSettings, report: (line: string) => void): ReplySource {
  // Node's own client gives up after five silent minutes, and a model may think for longer.
  const client = httpClient(settings.proxies(), { headersTimeout: 0, bodyTimeout: 0 });
  const fetch: typeof client = (url, init) => client(url, { ...init, redirect: 'manual' });
  /** The form of request that the server last accepted. */
  let learned = documentedDialect(settings);

  async function call(request: Call, dialect = learned, resends = 0): Promise<CallResult> {
    const { prompt, assignment } = request;
    const { effort, signal } = assignment;
    const limit = Math.min(request.replyTokens, dialect.replyTokens);
    let streaming = false;
    const deadline = new AbortController();
    const timer = setAwakeTimeout(() => deadline.abort(), settings.modelTimeout * 1000);
    try {
      const abortSignal = AbortSignal.any([signal, deadline.signal]);
      const response = await send[settings.provider]({ settings, dialect, prompt, effort, limit, fetch, abortSignal });
      streaming = true;
      const reply = await readStream(response, promptText(prompt), settings.baseUrl);
      if (resends > 0) learned = dialect;
      return reply;
    } catch (error) {
      signal.throwIfAborted();
      const late = `no reply in ${settings.modelTimeout} s (UNSORRY_MODEL_TIMEOUT)`;
      const failure = toApiError(deadline.signal.aborted ? late : error);
      const result = classify(failure, settings);
      const rejected = result.kind === 'fatal' && !streaming && (failure.status === 400 || failure.status === 422);
      const simpler =
        rejected && resends < MOST_RESENDS && withoutRejectedField(dialect, { effort, limit }, failure.detail);
      if (!simpler) return { ...result, charge: !streaming && isFree(failure) ? 'free' : 'unknown' };
      report(`${settings.model} refuses a field of the request, so it is asked in a simpler form.`);
      return call(request, simpler, resends + 1);
    } finally {
      clearTimeout(timer);
    }
  }

  return { kind: 'model', call: (request) => call(request) };
}
