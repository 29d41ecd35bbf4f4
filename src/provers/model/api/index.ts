import { Agent, fetch, type RequestInit } from 'undici';
import type { ApiSettings } from '../settings.js';
import { promptText, type Answer, type Call, type Source } from '../source.js';
import { conceded, firstDialect } from './dialect.js';
import { classify, isFree, toFault } from './faults.js';
import { requestFor } from './request.js';
import { readStream } from './stream.js';

/** More than there are fields to give up. */
const MOST_CONCESSIONS = 8;

/** A model behind Anthropic's Messages API or chat completions. A call that fails is never sent again from here. */
export function apiSource(settings: ApiSettings, report: (line: string) => void): Source {
  // Node's own client gives up after five silent minutes, and a model may think for longer.
  const dispatcher = new Agent({ headersTimeout: 0, bodyTimeout: 0 });
  const send = ((url: string, init: RequestInit) =>
    fetch(url, { ...init, dispatcher, redirect: 'manual' })) as unknown as typeof globalThis.fetch;
  let learned = firstDialect(settings);

  async function call(request: Call, dialect = learned, concessions = 0): Promise<Answer> {
    const { effort, signal } = request.assignment;
    const wanted = { prompt: request.prompt, effort, limit: Math.min(request.replyTokens, dialect.replyTokens) };
    const { model, options } = requestFor[settings.provider](settings, dialect, wanted, send);
    let streaming = false;
    const deadline = new AbortController();
    const timer = setTimeout(() => deadline.abort(), settings.deadlineSeconds * 1000);
    try {
      const { stream } = await model.doStream({ ...options, abortSignal: AbortSignal.any([signal, deadline.signal]) });
      streaming = true;
      const reply = await readStream(stream, promptText(request.prompt));
      if (concessions > 0) learned = dialect;
      return { kind: 'reply', ...reply };
    } catch (error) {
      signal.throwIfAborted();
      const late = `no reply in ${settings.deadlineSeconds} s (UNSORRY_MODEL_TIMEOUT)`;
      const fault = toFault(deadline.signal.aborted ? late : error);
      const answer: Answer = { ...classify(fault, settings), charge: !streaming && isFree(fault) ? 'free' : 'unknown' };
      const refused = answer.kind === 'fatal' && !streaming && (fault.status === 400 || fault.status === 422);
      const simpler = refused && concessions < MOST_CONCESSIONS && conceded(dialect, wanted, fault.detail);
      if (!simpler) return answer;
      report(`${settings.model} refuses a field of the request, so it is asked in a simpler form.`);
      return await call(request, simpler, concessions + 1);
    } finally {
      clearTimeout(timer);
    }
  }

  return { kind: 'model', call: (request) => call(request) };
}
