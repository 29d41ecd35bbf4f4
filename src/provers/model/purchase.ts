import { setTimeout as sleep } from 'node:timers/promises';
import { InfrastructureError } from '../../core/errors.js';
import { RESERVATION_MS, type Caps, type Exchange, type Ledger, type Order, type Usage } from '../../core/spending.js';
import type { Reservation } from '../../core/spending.js';
import type { ModelSettings, Prices } from './settings.js';
import { estimateTokens, promptText, type Answer, type Call, type Source } from './source.js';

export interface Market {
  settings: ModelSettings;
  ledger: Ledger;
  source: Source;
}

export interface Deferred {
  kind: 'deferred';
  reason: string;
}

export type Purchase = { kind: 'bought'; exchange: Exchange } | Extract<Answer, { kind: 'too-long' }> | Deferred;

/** A reply with less room than this is not worth its prompt. */
const LEAST_REPLY_TOKENS = 256;
const POLL_MS = 250;
/** A longer hold is handed to Temporal, which frees the worker's slot meanwhile. */
const LONGEST_SLEEP_MS = 60_000;

function capped(cap: keyof Caps, caps: Caps): Deferred {
  const [whose, setting] = cap === 'goal' ? ['goal', 'UNSORRY_GOAL_TOKENS'] : ['run', 'UNSORRY_RUN_TOKENS'];
  return { kind: 'deferred', reason: `The ${whose}'s cap of ${caps[cap]} tokens is reached. Raise ${setting}.` };
}

function priced(usage: Usage, prices: Prices | undefined): Usage {
  if (!prices) return usage;
  const { input, cached, output } = usage;
  return { ...usage, cost: ((input - cached) * prices.input + cached * prices.cached + output * prices.output) / 1e6 };
}

/** Waits out other calls' outages and reservations. */
async function admit(
  ledger: Ledger,
  service: string,
  order: Order,
  signal: AbortSignal,
): Promise<Exclude<Reservation, { kind: 'busy' }>> {
  for (;;) {
    const held = await ledger.heldFor(service);
    if (held > LONGEST_SLEEP_MS) {
      throw new InfrastructureError('The provider has asked to be left alone for now.', { retryAfterMs: held });
    }
    const reservation = held > 0 ? undefined : await ledger.reserve(order);
    if (reservation && reservation.kind !== 'busy') return reservation;
    await sleep(held || POLL_MS, undefined, { signal });
  }
}

/** Buys one reply within the caps, and saves it under `key` before anything else sees it. Outages are thrown. */
export async function purchase({ settings, ledger, source }: Market, key: string, call: Call): Promise<Purchase> {
  const { goal, session, effort, signal } = call.assignment;
  const { provider, model = '', caps } = settings;
  const service = `${session}/${provider}/${model}`;
  const prompt = promptText(call.prompt);
  const input = estimateTokens(prompt);
  const order = { key, goal, session, caps, most: input + call.replyTokens, least: input + LEAST_REPLY_TOKENS };
  const reservation = await admit(ledger, service, order, signal);
  if (reservation.kind === 'saved') return { kind: 'bought', exchange: reservation.exchange };
  if (reservation.kind === 'capped') return capped(reservation.cap, caps);

  const { id, tokens } = reservation;
  // A renewal that fails is followed by another before the reservation lapses.
  const renewal = setInterval(() => void ledger.renew(id).catch(() => {}), RESERVATION_MS / 3);
  const answer = await source
    .call({ ...call, replyTokens: tokens - input })
    .finally(() => clearInterval(renewal))
    .catch(async (error: unknown) => {
      await ledger.settle(id, undefined);
      throw error;
    });

  if (answer.kind === 'reply') {
    const usage = priced(answer.usage, settings.prices);
    const ending = answer.ending === 'cut' && tokens < order.most ? 'capped' : answer.ending;
    const texts = { prompt, reply: settings.redact(answer.text), ending };
    const exchange = { key, goal, session, provider, model, effort, ...texts, usage, at: Date.now() };
    await ledger.settle(id, usage, exchange);
    if (answer.ending !== 'interrupted') await ledger.recovered(service);
    return { kind: 'bought', exchange };
  }
  const retryAfterMs = answer.kind === 'outage' ? await ledger.holdOff(service, answer.retryAfterMs) : undefined;
  await ledger.settle(id, answer.kind === 'outage' && answer.usage ? priced(answer.usage, settings.prices) : undefined);
  if (answer.kind === 'too-long') return answer;
  // The cause is left out, since it holds the request and whatever the server echoed.
  throw new InfrastructureError(settings.redact(answer.message), { fatal: answer.kind === 'fatal', retryAfterMs });
}
