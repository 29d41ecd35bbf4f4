import { declines, estimateTokens, type CallResult } from '../source.js';
import type { StreamedReply } from './request.js';

/** Finish reasons of compatible servers that the SDK does not take for a filter's. */
const FILTER_FINISH = /filter|refusal|safety|prohibited|recitation|blocklist|guardrail|sensitive/i;
/** These refuse a prompt that is too long. A count of theirs that looked cut would shorten every later prompt. */
const NEVER_TRUNCATE = ['api.anthropic.com', 'api.openai.com'];

/**
 * Ollama cuts a prompt that overflows the model's context down to that context or half of it, plus a few tokens, and
 * says so only by its count of input tokens. A count under 1,024 is suspect only at such a size: some servers give a
 * placeholder, or leave out what they had cached.
 */
export function wasTruncated(prompt: string, inputTokens: number, baseUrl: string): boolean {
  if (NEVER_TRUNCATE.includes(new URL(baseUrl).host)) return false;
  const contextSize = 2 ** Math.floor(Math.log2(inputTokens + 1));
  if (contextSize >= 256 && inputTokens - contextSize <= 3) return inputTokens < estimateTokens(prompt);
  // No tokeniser packs six characters of Lean into a token.
  return inputTokens >= 1024 && inputTokens < prompt.replace(/\s+|(.)\1{3,}/g, ' ').length / 6;
}

/** Reads a reply to its end. Throws when the stream holds an error, or stops early. */
export async function readStream(
  { stream }: Awaited<StreamedReply>,
  prompt: string,
  baseUrl: string,
): Promise<CallResult> {
  let [text, reasoned] = ['', false];
  for await (const part of stream) {
    if (part.type === 'text-delta') text += part.delta;
    else if (part.type === 'reasoning-delta') reasoned = true;
    else if (part.type === 'error') throw part.error;
    else if (part.type === 'finish' && part.finishReason.raw !== 'error') {
      const { unified, raw = '' } = part.finishReason;
      const { total: input = 0, cacheRead: cached = 0 } = part.usage.inputTokens;
      const output = part.usage.outputTokens.total ?? 0;
      const refused = unified === 'content-filter' || FILTER_FINISH.test(raw) || declines(text);
      const reported = input > 0 && (output > 0 || (refused && text === '' && !reasoned));
      const reply = { kind: 'reply', text, charge: reported ? { input, cached, output } : 'unknown' } as const;
      if (refused) return { ...reply, ending: 'refused' };
      if (reported && wasTruncated(prompt, input, baseUrl)) return { ...reply, ending: 'truncated' };
      return { ...reply, ending: unified === 'length' ? 'cut' : 'complete' };
    }
  }
  throw new Error('the stream ended before the reply did');
}
