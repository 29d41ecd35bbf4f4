import { httpClient } from '../../../tools/http.js';
import { setAwakeTimeout } from '../../../tools/timers.js';
import type { ApiSettings } from '../settings.js';
import { promptText, type CallResult, type Call, type ReplySource } from '../source.js';
import { withoutRejectedField, documentedDialect } from './dialect.js';
import { classify, isFree, toApiError } from './errors.js';
import { requestFor } from './request.js';
import { readStream } from './stream.js';

/** More than there are fields that a server can reject. */
const MOST_RESENDS = 8;

/** A model behind Anthropic's Messages API or chat completions. Temporal retries outages, so this does not. */
export function apiSource(settings: ApiSettings, report: (line: string) => void): ReplySource {
  // Node's own client gives up after five silent minutes, and a model may think for longer.
  const client = httpClient(settings.proxies(), { headersTimeout: 0, bodyTimeout: 0 });
  const send: typeof fetch = (url, init) => client(url, { ...init, redirect: 'manual' });
  let learned = documentedDialect(settings);

  async function call(request: Call, dialect = learned, resends = 0): Promise<CallResult> {
    const { effort, signal } = request.assignment;
    const wanted = { prompt: request.prompt, effort, limit: Math.min(request.replyTokens, dialect.replyTokens) };
    const { model, options } = requestFor[settings.provider](settings, dialect, wanted, send);
    let streaming = false;
    const deadline = new AbortController();
    const timer = setAwakeTimeout(() => deadline.abort(), settings.deadlineSeconds * 1000);
    try {
      const { stream } = await model.doStream({ ...options, abortSignal: AbortSignal.any([signal, deadline.signal]) });
      streaming = true;
      const reply = await readStream(stream, promptText(request.prompt), settings.baseUrl);
      if (resends > 0) learned = dialect;
      return { kind: 'reply', ...reply };
    } catch (error) {
      signal.throwIfAborted();
      const late = `no reply in ${settings.deadlineSeconds} s (UNSORRY_MODEL_TIMEOUT)`;
      const failure = toApiError(deadline.signal.aborted ? late : error);
      const result: CallResult = {
        ...classify(failure, settings),
        charge: !streaming && isFree(failure) ? 'free' : 'unknown',
      };
      const rejected = result.kind === 'fatal' && !streaming && (failure.status === 400 || failure.status === 422);
      const simpler = rejected && resends < MOST_RESENDS && withoutRejectedField(dialect, wanted, failure.detail);
      if (!simpler) return result;
      report(`${settings.model} refuses a field of the request, so it is asked in a simpler form.`);
      return call(request, simpler, resends + 1);
    } finally {
      clearTimeout(timer);
    }
  }

  return { kind: 'model', call: (request) => call(request) };
}
