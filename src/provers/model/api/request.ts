import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import type { Effort } from '../../../core/cycle/result.js';
import type { ApiSettings } from '../settings.js';
import type { Prompt } from '../source.js';
import { levelFor, type Dialect } from './dialect.js';

export type Model = ReturnType<ReturnType<typeof createAnthropic>>;
export type Options = Parameters<Model['doStream']>[0];

export interface RequestInput {
  prompt: Prompt;
  effort: Effort;
  /** The most tokens for reasoning and reply together. */
  limit: number;
}

interface Request {
  model: Model;
  options: Options;
}

const THINKING_SHARE: Record<Effort, number> = { high: 0.5, xhigh: 0.65, max: 0.8 };
const LEAST_THINKING_BUDGET = 1024;

function messages(
  settings: ApiSettings,
  dialect: Dialect,
  wanted: RequestInput,
  fetch: typeof globalThis.fetch,
): Request {
  const { prompt, effort, limit } = wanted;
  const share = dialect.thinking === 'budget' ? Math.floor(limit * THINKING_SHARE[effort]) : 0;
  const budgetTokens = share >= LEAST_THINKING_BUDGET ? share : 0;
  const budgeted = budgetTokens > 0 ? { type: 'enabled', budgetTokens } : undefined;
  const cached = { anthropic: { cacheControl: { type: 'ephemeral' } } };
  return {
    model: createAnthropic({ baseURL: settings.baseUrl, apiKey: settings.apiKey(), fetch })(settings.model),
    options: {
      // The SDK adds the thinking budget to this.
      maxOutputTokens: limit - budgetTokens,
      providerOptions: {
        anthropic: {
          thinking: dialect.thinking === 'adaptive' ? { type: 'adaptive' } : budgeted,
          effort: levelFor(dialect, effort),
        },
      },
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
    },
  };
}

function completions(
  settings: ApiSettings,
  dialect: Dialect,
  wanted: RequestInput,
  fetch: typeof globalThis.fetch,
): Request {
  const { prompt, effort, limit } = wanted;
  const provider = createOpenAICompatible({
    name: 'openai',
    baseURL: settings.baseUrl,
    apiKey: settings.apiKey(),
    includeUsage: dialect.streamUsage,
    transformRequestBody: (body) => ({ ...body, [dialect.limitField]: limit }),
    fetch,
  });
  return {
    model: provider(settings.model),
    options: {
      providerOptions: { openai: { reasoningEffort: levelFor(dialect, effort) } },
      prompt: [
        { role: 'system', content: prompt.system },
        // One part goes as a plain string, which every compatible server takes.
        { role: 'user', content: [{ type: 'text', text: `${prompt.context}\n\n${prompt.task}` }] },
      ],
    },
  };
}

/** Each provider's request. The SDK's models are called directly, below the layer that retries and logs. */
export const requestFor = { anthropic: messages, openai: completions };
