import { Agent, fetch, type RequestInit } from 'undici';
import type { Usage } from '../../../core/spending.js';
import type { ApiSettings } from '../settings.js';
import { estimateTokens, promptText, type Answer, type Call, type Source } from '../source.js';
import { conceded, firstDialect } from './dialect.js';
import { classify, toFault } from './faults.js';
import { requestFor, type Model, type Options } from './request.js';

/** More than there are fields to give up. */
const MOST_CONCESSIONS = 8;

/** What a stream has delivered so far. */
interface Received {
  text: string;
  reasoning: string;
  finish?: { cut: boolean; input?: number; cached?: number; output?: number };
}

async function receive(model: Model, options: Options, received: Received): Promise<void> {
  for await (const part of (await model.doStream(options)).stream) {
    if (part.type === 'text-delta') received.text += part.delta;
    else if (part.type === 'reasoning-delta') received.reasoning += part.delta;
    else if (part.type === 'error') throw part.error;
    else if (part.type === 'finish' && part.finishReason.raw !== 'error') {
      const { inputTokens, outputTokens } = part.usage;
      const cut = part.finishReason.unified === 'length';
      received.finish = { cut, input: inputTokens.total, cached: inputTokens.cacheRead, output: outputTokens.total };
    }
  }
  if (!received.finish) throw new Error('the stream ended before the reply did');
}

function usageOf(call: Call, { text, reasoning, finish }: Received): Usage {
  return {
    input: finish?.input || estimateTokens(promptText(call.prompt)),
    cached: finish?.cached ?? 0,
    output: finish?.output || estimateTokens(reasoning + text),
  };
}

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
    const received: Received = { text: '', reasoning: '' };
    const deadline = new AbortController();
    const timer = setTimeout(() => deadline.abort(), settings.deadlineSeconds * 1000);
    try {
      await receive(model, { ...options, abortSignal: AbortSignal.any([signal, deadline.signal]) }, received);
      if (concessions > 0) learned = dialect;
      const ending = received.finish?.cut ? 'cut' : 'complete';
      return { kind: 'reply', text: received.text, ending, usage: usageOf(request, received) };
    } catch (error) {
      signal.throwIfAborted();
      const late = `no reply in ${settings.deadlineSeconds} s (UNSORRY_MODEL_TIMEOUT)`;
      const fault = toFault(deadline.signal.aborted ? late : error);
      const answer = classify(fault, settings);
      if (answer.kind === 'outage' && received.text + received.reasoning !== '') {
        return { ...answer, usage: usageOf(request, received) };
      }
      const refused = answer.kind === 'fatal' && (fault.status === 400 || fault.status === 422);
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
