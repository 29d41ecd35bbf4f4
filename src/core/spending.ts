/** Tokens as a provider bills them. */
export interface Usage {
  /** All of the prompt, whether or not it came from the provider's cache. */
  input: number;
  /** The part of `input` that was read from the cache. */
  cached: number;
  /** The reply and any reasoning. */
  output: number;
  /** In dollars, where prices are known. */
  cost?: number;
}

/**
 * `cut`: stopped at the token limit. `capped`: stopped sooner, by what was left under a cap. `deadline`: an agent ran
 * out of time. `interrupted`: an outage stopped an agent.
 */
export type Ending = 'complete' | 'cut' | 'capped' | 'deadline' | 'interrupted';

/** One prompt, and the reply that was bought for it. */
export interface Exchange {
  key: string;
  goal: string;
  session: string;
  provider: string;
  model: string;
  effort: string;
  prompt: string;
  reply: string;
  ending: Ending;
  usage: Usage;
  /** In milliseconds since the epoch. */
  at: number;
}

/** Tokens for one session: for each goal, and for all of them. */
export interface Caps {
  goal: number;
  session: number;
}

export interface Order {
  key: string;
  goal: string;
  session: string;
  /** The most that the call can cost, and the least that makes it worth making. */
  most: number;
  least: number;
  caps: Caps;
}

export type Reservation =
  | { kind: 'granted'; id: string; tokens: number }
  | { kind: 'saved'; exchange: Exchange }
  /** Calls in flight hold this key, or tokens that they may give back. */
  | { kind: 'busy' }
  | { kind: 'capped'; cap: keyof Caps };

export interface Totals extends Usage {
  requests: number;
}

/** A reservation lapses unless it is renewed within this time, so a dead worker holds nothing for long. */
export const RESERVATION_MS = 15_000;

/** What counts towards a cap. Providers charge about a tenth for input that they read from their cache. */
export function charged(usage: Usage): number {
  return Math.ceil(usage.input - 0.9 * usage.cached + usage.output);
}

/** What has been bought from models, shared by every worker. */
export interface Ledger {
  saved(key: string): Promise<Exchange | undefined>;
  /** Sets tokens aside for one call. However many workers ask, what is spent and reserved stays within the caps. */
  reserve(order: Order): Promise<Reservation>;
  renew(id: string): Promise<void>;
  /** Ends a reservation with what the call used, if anything, and saves its reply. A key keeps its first reply. */
  settle(id: string, usage: Usage | undefined, exchange?: Exchange): Promise<void>;
  /** Records an outage, and gives the milliseconds to wait: `retryAfterMs`, or else longer for each outage in a row. */
  holdOff(service: string, retryAfterMs?: number): Promise<number>;
  /** The milliseconds until a service may be called again. */
  heldFor(service: string): Promise<number>;
  /** The service has answered, so its next outage is the first in a row. */
  recovered(service: string): Promise<void>;
  totals(session: string): Promise<Totals>;
  /** Oldest first. */
  exchanges(goal: string): Promise<Exchange[]>;
  /** Drops the oldest prompts and replies over a fixed size, and old counts. A retry keeps what it may still need. */
  prune(): Promise<void>;
}
