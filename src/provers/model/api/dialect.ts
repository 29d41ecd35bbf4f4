import { Effort } from '../../../core/cycle/result.js';
import type { ApiSettings } from '../settings.js';

/** The request fields that one model of one server takes. */
export interface Dialect {
  /** The effort levels that it accepts, lowest first. */
  efforts: Effort[];
  /** Anthropic's `thinking` field. */
  thinking: 'adaptive' | 'budget' | 'none';
  /** The name of the reply's limit in chat completions. */
  limitField: 'max_tokens' | 'max_completion_tokens';
  /** Whether to ask for token counts with `stream_options`. */
  streamUsage: boolean;
  /** The longest reply, once the server has named it. */
  replyTokens: number;
}

/** The version in a name such as `claude-opus-4-6`, `claude-3-7-sonnet` or `gpt-5.2`. A date is not a minor version. */
function version(model: string, family: RegExp): number | undefined {
  const found = family.exec(model);
  return found ? Number(found[1]) * 100 + Number(found[2] ?? 0) : undefined;
}

function claude(model: string): Pick<Dialect, 'efforts' | 'thinking'> {
  const number = version(model, /claude-(?:[a-z]+-)?(\d)(?:[-.](\d{1,2})(?!\d))?/) ?? Infinity;
  if (number >= 407) return { efforts: [...Effort.options], thinking: 'adaptive' };
  if (number === 406) return { efforts: ['high', 'max'], thinking: 'adaptive' };
  return { efforts: [], thinking: number >= 307 ? 'budget' : 'none' };
}

function chat(model: string, baseUrl: string): Pick<Dialect, 'efforts' | 'limitField'> {
  const number = version(model, /(?:^|\/)gpt-(\d)(?:\.(\d+))?/);
  const reasons = (number ?? 0) >= 500 || /^o\d/.test(model);
  const limitField = reasons || new URL(baseUrl).host === 'api.openai.com' ? 'max_completion_tokens' : 'max_tokens';
  if (number === undefined) return { efforts: ['high'], limitField };
  return { efforts: number >= 502 ? ['high', 'xhigh'] : reasons ? ['high'] : [], limitField };
}

/** What the providers document for a model of this name. */
export function documentedDialect({ provider, model, baseUrl }: ApiSettings): Dialect {
  return {
    thinking: 'none',
    limitField: 'max_tokens',
    streamUsage: true,
    replyTokens: Infinity,
    ...(provider === 'anthropic' ? claude(model) : chat(model, baseUrl)),
  };
}

/** The highest level that the model accepts and that is not above the ladder's. */
export function levelFor(dialect: Dialect, effort: Effort): Effort | undefined {
  return dialect.efforts.findLast((level) => Effort.options.indexOf(level) <= Effort.options.indexOf(effort));
}

/** A dialect without the field that a server's error names, or nothing when it names none of ours. */
export function withoutRejectedField(
  dialect: Dialect,
  sent: { effort: Effort; limit: number },
  error: string,
): Dialect | undefined {
  const level = levelFor(dialect, sent.effort);
  if (dialect.thinking !== 'none' && /thinking/i.test(error) && !/effort/i.test(error)) {
    return { ...dialect, thinking: dialect.thinking === 'adaptive' ? 'budget' : 'none' };
  }
  if (level && /effort|reasoning|thinking|output_config/i.test(error)) {
    return { ...dialect, efforts: level === 'high' ? [] : dialect.efforts.filter((other) => other !== level) };
  }
  if (dialect.streamUsage && /stream_options|include_usage/.test(error)) return { ...dialect, streamUsage: false };
  if (!/max_(?:completion_)?tokens/.test(error)) return undefined;
  const named = [...error.matchAll(/\b\d{4,}\b/g)].map(Number).filter((number) => number < sent.limit);
  if (named.length > 0) return { ...dialect, replyTokens: Math.max(...named) };
  return { ...dialect, limitField: dialect.limitField === 'max_tokens' ? 'max_completion_tokens' : 'max_tokens' };
}
