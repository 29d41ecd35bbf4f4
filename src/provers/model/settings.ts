import * as z from 'zod';
import { UsageError } from '../../core/errors.js';
import type { Caps, Prices } from '../../core/spending.js';
import { redact, secretsOf } from '../../core/settings/secrets.js';
import type { Environment } from '../../core/settings/index.js';
import { proxyVariables } from '../../tools/proxy.js';

/** Keys are held in closures, so that printing or serialising the settings shows none. */
export interface SharedSettings {
  samples: number;
  repairs: number;
  promptChars: number;
  replyTokens: number;
  deadlineSeconds: number;
  caps: Caps;
  prices: Prices | undefined;
  redact(text: string): string;
  proxies(): Environment;
}

export interface ApiSettings extends SharedSettings {
  provider: 'anthropic' | 'openai';
  model: string;
  baseUrl: string;
  apiKey(): string | undefined;
}

export interface CommandSettings extends SharedSettings {
  provider: 'command';
  model: string | undefined;
  /** A preset's name, or a line for the shell. */
  command: string;
  /** What a confined agent is given beside its program: the names of variables, and paths to read. */
  variables: string[] | undefined;
  paths: string[];
}

export type ModelSettings = ApiSettings | CommandSettings;

const OPENAI_URL = 'https://api.openai.com/v1';

function whole(least: number, most: number, fallback: number): z.ZodType<number> {
  const error = `Set it to a whole number from ${least} to ${most}.`;
  return z.coerce.number({ error }).int({ error }).min(least, { error }).max(most, { error }).default(fallback);
}

function address(fallback: string): z.ZodType<string> {
  const error = `Set it to an http or https address with no password or query, such as ${fallback}.`;
  return z
    .url({ protocol: /^https?$/, error })
    .regex(/^https?:\/\/[^@?#]+$/i, { error })
    .default(fallback)
    .transform((url) => url.replace(/\/+$/, ''));
}

const key = (error: string): z.ZodString =>
  z.string({ error }).regex(/^[!-~]+$/, { error: 'Copy the key again: it has a space or a character outside ASCII.' });

const PRICE_REMEDY = { error: 'Set it to the dollars that a million tokens cost, such as 5 or 0.25.' };
const price = z.coerce.number(PRICE_REMEDY).min(0, PRICE_REMEDY).optional();

const Shared = z
  .object({
    UNSORRY_SAMPLES: whole(1, 32, 1),
    UNSORRY_REPAIRS: whole(0, 32, 0),
    UNSORRY_PROMPT_CHARS: whole(2000, 2_000_000, 48_000),
    UNSORRY_REPLY_TOKENS: whole(256, 1_000_000, 32_000),
    UNSORRY_MODEL_TIMEOUT: whole(1, 86_400, 1800),
    UNSORRY_GOAL_TOKENS: whole(0, 2e9, 500_000),
    UNSORRY_RUN_TOKENS: whole(0, 2e9, 2_000_000),
    UNSORRY_PRICE_INPUT: price,
    UNSORRY_PRICE_CACHED: price,
    UNSORRY_PRICE_OUTPUT: price,
  })
  .superRefine((values, context) => {
    if ((values.UNSORRY_PRICE_INPUT ?? values.UNSORRY_PRICE_OUTPUT ?? values.UNSORRY_PRICE_CACHED) === undefined)
      return;
    for (const name of ['UNSORRY_PRICE_INPUT', 'UNSORRY_PRICE_OUTPUT'] as const) {
      if (values[name] !== undefined) continue;
      context.addIssue({ code: 'custom', path: [name], message: `A cost needs both prices. ${PRICE_REMEDY.error}` });
    }
  });

const Anthropic = z.object({
  ANTHROPIC_API_KEY: key('Set it to a key from the Claude Console.'),
  ANTHROPIC_BASE_URL: address('https://api.anthropic.com'),
  UNSORRY_MODEL: z.string().default('claude-opus-5-5'),
});

const OpenAi = z
  .object({
    OPENAI_API_KEY: key('').optional(),
    OPENAI_BASE_URL: address(OPENAI_URL),
    UNSORRY_MODEL: z.string({ error: 'Set it to the name that the server knows the model by.' }),
  })
  .refine((values) => values.OPENAI_API_KEY !== undefined || values.OPENAI_BASE_URL !== OPENAI_URL, {
    path: ['OPENAI_API_KEY'],
    error: 'Set it to your key, or set OPENAI_BASE_URL to a server that needs none.',
  });

const Agent = z.object({
  UNSORRY_COMMAND: z.string({ error: 'Set it to claude, codex, or a shell command that reads a prompt on its input.' }),
  UNSORRY_MODEL: z.string().optional(),
  UNSORRY_COMMAND_ENV: z
    .string()
    .regex(/^\w+(?: *, *\w+)*$/, { error: 'Set it to the names of variables, with commas between them.' })
    .transform((names) => names.split(/ *, */))
    .optional(),
  UNSORRY_COMMAND_PATHS: z
    .string()
    .regex(/^\/[^:]*(?::\/[^:]*)*$/, { error: 'Set it to full paths, with colons between them.' })
    .transform((paths) => paths.split(':'))
    .default([]),
});

function parse<T>(schema: z.ZodType<T>, env: Environment): T {
  const given = Object.fromEntries(Object.entries(env).map(([name, value]) => [name, value?.trim() || undefined]));
  const result = schema.safeParse(given);
  if (result.success) return result.data;
  const issue = result.error.issues[0]!;
  const name = String(issue.path[0]);
  const value = given[name];
  const shown = /_(?:KEY|ENV)$/.test(name)
    ? 'not usable'
    : JSON.stringify(value?.replace(/(?<=\/\/).*(?=@)|(?<=\?).*/g, '…'));
  throw new UsageError(
    redact(`${name} is ${value === undefined ? 'not set' : shown}. ${issue.message}`, secretsOf(env)),
  );
}

function readShared(env: Environment): SharedSettings {
  const values = parse(Shared, env);
  const { UNSORRY_PRICE_INPUT: input, UNSORRY_PRICE_OUTPUT: output, UNSORRY_PRICE_CACHED: cached } = values;
  const secrets = secretsOf(env);
  return {
    samples: values.UNSORRY_SAMPLES,
    repairs: values.UNSORRY_REPAIRS,
    promptChars: values.UNSORRY_PROMPT_CHARS,
    replyTokens: values.UNSORRY_REPLY_TOKENS,
    deadlineSeconds: values.UNSORRY_MODEL_TIMEOUT,
    caps: { goal: values.UNSORRY_GOAL_TOKENS, session: values.UNSORRY_RUN_TOKENS },
    prices: input === undefined || output === undefined ? undefined : { input, output, cached: cached ?? input },
    redact: (text) => redact(text, secrets),
    proxies: () => proxyVariables(env),
  };
}

/** Reads only the chosen provider's variables. Throws `UsageError`. */
export function readModelSettings(provider: ModelSettings['provider'], env: Environment): ModelSettings {
  const shared = readShared(env);
  switch (provider) {
    case 'anthropic': {
      const { UNSORRY_MODEL: model, ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: apiKey } = parse(Anthropic, env);
      // Anthropic's own clients take this address without the version, and the AI SDK takes it with.
      return { ...shared, provider, model, baseUrl: url.replace(/(?:\/v1)?$/, '/v1'), apiKey: () => apiKey };
    }
    case 'openai': {
      const { UNSORRY_MODEL: model, OPENAI_BASE_URL: baseUrl, OPENAI_API_KEY: apiKey } = parse(OpenAi, env);
      return { ...shared, provider, model, baseUrl, apiKey: () => apiKey };
    }
    case 'command': {
      const { UNSORRY_MODEL: model, UNSORRY_COMMAND: command, ...given } = parse(Agent, env);
      return {
        ...shared,
        provider,
        model,
        command,
        variables: given.UNSORRY_COMMAND_ENV,
        paths: given.UNSORRY_COMMAND_PATHS,
      };
    }
  }
}
