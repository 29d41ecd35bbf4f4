import { setTimeout as sleep } from 'node:timers/promises';
import { InfrastructureError } from '../../core/errors.js';
import { priced, RESERVATION_MS, type Caps, type Exchange, type Ledger, type Order } from '../../core/spending.js';
import type { Reservation } from '../../core/spending.js';
import type { Deferred } from '../prover.js';
import type { ModelSettings } from './settings.js';
import { estimateTokens, promptText, type Answer, type Call, type Source } from './source.js';

export interface Market {
  settings: ModelSettings;
  ledger: Ledger;
  source: Source;
}

export interface Bought {
  kind: 'bought';
  exchange: Exchange;
  /** False for a reply that was saved earlier. */
  fresh: boolean;
}

export const REFUSED = 'The provider refused the request, which says nothing about the goal.';

export type Purchase = Bought | Extract<Answer, { kind: 'too-long' }> | Deferred;

/** A reply with less room than this is not worth its prompt. */
const LEAST_REPLY_TOKENS = 256;
const POLL_MS = 250;
/** A longer hold is handed to Temporal, which frees the worker's slot meanwhile. */
const LONGEST_SLEEP_MS = 60_000;

function capped(cap: keyof Caps, caps: Caps): Deferred {
  const [whose, setting] = cap === 'goal' ? ['goal', 'UNSORRY_GOAL_TOKENS'] : ['run', 'UNSORRY_RUN_TOKENS'];
  const reason = `The ${whose}'s cap of ${caps[cap]} tokens is reached. Raise ${setting}.`;
  return { kind: 'deferred', reason, metCaps: { [cap]: caps[cap] } };
}

/** Waits out other calls' outages and reservations. */
async function admit(
  ledger: Ledger,
  service: string,
  order: Order,
  signal: AbortSignal,
): Promise<Exclude<Reservation, { kind: 'busy' }>> {
  for (;;) {
    signal.throwIfAborted();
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
  const { provider, model = '', caps, prices } = settings;
  const service = `${session}/${provider}/${model}`;
  const prompt = promptText(call.prompt);
  const input = estimateTokens(prompt);
  const order = {
    key,
    goal,
    session,
    caps,
    prices,
    input,
    mostOutput: call.replyTokens,
    leastOutput: LEAST_REPLY_TOKENS,
  };
  const reservation = await admit(ledger, service, order, signal);
  if (reservation.kind === 'saved') return { kind: 'bought', exchange: reservation.exchange, fresh: false };
  if (reservation.kind === 'capped') return capped(reservation.cap, caps);

  const { id, usage: reserved } = reservation;
  // A renewal that fails is followed by another before the reservation lapses.
  const renewal = setInterval(() => void ledger.renew(id).catch(() => {}), RESERVATION_MS / 3);
  const answer = await source
    .call({ ...call, replyTokens: reserved.output })
    .finally(() => clearInterval(renewal))
    .catch(async (error: unknown) => {
      // A source throws when it is cancelled, or before it has sent anything.
      await ledger.settle(id, signal.aborted ? 'unknown' : 'free');
      throw error;
    });

  const usage = typeof answer.charge === 'object' ? priced(answer.charge, prices) : undefined;
  const charge = usage ?? answer.charge;
  if (answer.kind === 'reply') {
    const ending = answer.ending === 'cut' && reserved.output < call.replyTokens ? 'capped' : answer.ending;
    const texts = { prompt, reply: settings.redact(answer.text), ending };
    const exchange = {
      key,
      goal,
      session,
      provider,
      model,
      effort,
      ...texts,
      usage: usage ?? reserved,
      at: Date.now(),
    };
    await ledger.settle(id, charge, exchange);
    if (answer.ending !== 'interrupted') await ledger.recovered(service);
    return { kind: 'bought', exchange, fresh: true };
  }
  const retryAfterMs = answer.kind === 'outage' ? await ledger.holdOff(service, answer.retryAfterMs) : undefined;
  await ledger.settle(id, charge);
  if (answer.kind === 'too-long') return answer;
  const message = settings.redact(answer.message);
  if (answer.kind === 'refused') return { kind: 'deferred', reason: `${REFUSED} ${message}` };
  // The cause is left out, since it holds the request and whatever the server echoed.
  throw new InfrastructureError(message, { fatal: answer.kind === 'fatal', retryAfterMs });
}
