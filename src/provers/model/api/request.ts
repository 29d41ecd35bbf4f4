import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import type { Effort } from '../../../core/cycle/result.js';
import type { ApiSettings } from '../settings.js';
import type { Prompt } from '../source.js';
import { levelFor, type Dialect } from './dialect.js';

interface ModelRequest {
  settings: ApiSettings;
  dialect: Dialect;
  prompt: Prompt;
  effort: Effort;
  /** The most tokens for reasoning and reply together. */
  limit: number;
  fetch: typeof fetch;
  abortSignal: AbortSignal;
}

export type StreamedReply = ReturnType<ReturnType<ReturnType<typeof createAnthropic>>['doStream']>;

const THINKING_SHARE: Record<Effort, number> = { high: 0.5, xhigh: 0.65, max: 0.8 };
const LEAST_THINKING_BUDGET = 1024;

function messages({ settings, dialect, prompt, effort, limit, fetch, abortSignal }: ModelRequest): StreamedReply {
  const share = dialect.thinking === 'budget' ? Math.floor(limit * THINKING_SHARE[effort]) : 0;
  const budgetTokens = share >= LEAST_THINKING_BUDGET ? share : 0;
  const budgeted = budgetTokens > 0 ? { type: 'enabled', budgetTokens } : undefined;
  const thinking = dialect.thinking === 'adaptive' ? { type: 'adaptive' } : budgeted;
  const cached = { anthropic: { cacheControl: { type: 'ephemeral' } } };
  const provider = createAnthropic({ baseURL: settings.baseUrl, apiKey: settings.apiKey(), fetch });
  return provider(settings.model).doStream({
    abortSignal,
    // The SDK adds the thinking budget to this.
    maxOutputTokens: limit - budgetTokens,
    providerOptions: { anthropic: { thinking, effort: levelFor(dialect, effort) } },
    prompt: [
      { role: 'system', content: prompt.system },
      {
        role: 'user',
        content: [
          { type: 'text', text: prompt.context, providerOptions: cached },
          { type: 'text', text: prompt.task },
        ],
      },
    ],
  });
}

function completions({ settings, dialect, prompt, effort, limit, fetch, abortSignal }: ModelRequest): StreamedReply {
  const provider = createOpenAICompatible({
    name: 'openai',
    baseURL: settings.baseUrl,
    apiKey: settings.apiKey(),
    includeUsage: dialect.streamUsage,
    transformRequestBody: (body) => ({ ...body, [dialect.limitField]: limit }),
    fetch,
  });
  return provider(settings.model).doStream({
    abortSignal,
    providerOptions: { openai: { reasoningEffort: levelFor(dialect, effort) } },
    prompt: [
      { role: 'system', content: prompt.system },
      // One part goes as a plain string, which every compatible server takes.
      { role: 'user', content: [{ type: 'text', text: `${prompt.context}\n\n${prompt.task}` }] },
    ],
  });
}

/** Sends each provider's request. The SDK's models are called directly, below the layer that retries and logs. */
export const send = { anthropic: messages, openai: completions };
