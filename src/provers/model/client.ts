import { setTimeout as sleep } from 'node:timers/promises';
import type { ModelCalls } from '../../board/spending/tokens.js';
import { InfrastructureError } from '../../core/errors.js';
import { RESERVATION_MS, withCost, type Exchange, type Reservation } from '../../core/spending.js';
import { warnOnce } from '../../tools/timers.js';
import type { Assignment, Deferred } from '../prover.js';
import { buildPrompt, type PromptInput } from './prompt/index.js';
import type { ModelSettings } from './settings.js';
import { estimateTokens, promptText, type Call, type NoReply, type Prompt, type ReplySource } from './source.js';

interface Reply {
  kind: 'reply';
  exchange: Exchange;
  /** False for a reply that was saved earlier. */
  fresh: boolean;
}

export const REFUSED = 'The provider refused the request, which says nothing about the goal.';
export const RAISE_CONTEXT = "Raise the server's context length (for Ollama, OLLAMA_CONTEXT_LENGTH).";

/** With less room than this under a cap, a reply is not worth its prompt. */
const LEAST_CAPPED_REPLY = 256;
/** A reply's limit is halved no further than this to make a request fit. */
const LEAST_HALVED_REPLY = 1024;
/** Fewer than any Lean text has, so that a prompt which is sized by it fits, with room for a reply. */
const CHARS_PER_TOKEN = 2;
const POLL_MS = 250;
/** A longer wait is handed to Temporal, which frees the worker's slot meanwhile. */
const LONGEST_SLEEP_MS = 60_000;

/** Gets replies from a model or an agent: within the caps, within the model's size, and never twice for one key. */
export class ModelClient {
  /** Lowered for good once a smaller request has been answered, or the server has truncated a prompt. */
  private limits = { chars: Infinity, replyTokens: Infinity };

  constructor(
    private readonly settings: ModelSettings,
    private readonly source: ReplySource,
    private readonly calls: ModelCalls,
    private readonly report: (line: string) => void,
  ) {}

  /** The saved reply for this key, or a new one to as long a prompt as the model takes. Outages are thrown. */
  async ask(key: string, assignment: Assignment, prepare: () => Promise<PromptInput>): Promise<Reply | Deferred> {
    const { settings } = this;
    const saved = await this.calls.saved(key);
    if (saved) return { kind: 'reply', exchange: saved, fresh: false };
    const input = await prepare();
    const write = (chars: number): Prompt => {
      const { system, context, task } = buildPrompt(input, Math.min(chars, settings.promptChars));
      return { system, context: settings.redact(context), task: settings.redact(task) };
    };
    for (const allowed = { ...this.limits }; ;) {
      const prompt = write(allowed.chars);
      const replyTokens = Math.min(settings.replyTokens * (input.wasCut ? 2 : 1), allowed.replyTokens);
      const result = await this.callWithinBudget(key, { assignment, prompt, replyTokens });
      if (result.kind === 'reply' && result.fresh) this.learnLimits(allowed, result.exchange);
      if (result.kind !== 'too-long') return result;
      const { length } = promptText(prompt);
      const chars = Math.floor(Math.min(length, allowed.chars, settings.promptChars) / 2);
      const canShorten = promptText(write(chars)).length < length;
      if (result.shared && replyTokens > LEAST_HALVED_REPLY && (!canShorten || replyTokens * 3 > length)) {
        allowed.replyTokens = Math.floor(replyTokens / 2);
      } else if (canShorten) allowed.chars = chars;
      else return { kind: 'deferred', reason: `The goal alone is too long for the model: ${result.message}` };
      this.report(`${assignment.goal}: the request is too long for the model, so a shorter one is sent.`);
    }
  }

  private learnLimits(allowed: ModelClient['limits'], { goal, ending, usage }: Exchange): void {
    const read = ending === 'truncated' ? usage.input * CHARS_PER_TOKEN : Infinity;
    this.limits.chars = Math.min(this.limits.chars, allowed.chars, read);
    this.limits.replyTokens = Math.min(this.limits.replyTokens, allowed.replyTokens);
    if (ending !== 'truncated') return;
    this.report(`${goal}: the server read only ${usage.input} tokens, so shorter prompts are sent. ${RAISE_CONTEXT}`);
  }

  /** Waits out other calls' outages and reservations. */
  private async reserve(key: string, service: string, call: Call): Promise<Exclude<Reservation, { kind: 'busy' }>> {
    const { goal, session, signal } = call.assignment;
    const { caps, prices } = this.settings;
    const input = estimateTokens(promptText(call.prompt));
    const size = { input, mostOutput: call.replyTokens, leastOutput: LEAST_CAPPED_REPLY };
    for (;;) {
      signal.throwIfAborted();
      const held = await this.calls.heldFor(service);
      if (held > LONGEST_SLEEP_MS) {
        throw new InfrastructureError('The provider has asked to be left alone for now.', { retryAfterMs: held });
      }
      const reservation =
        held > 0 ? undefined : await this.calls.reserve({ key, goal, session, caps, prices, ...size });
      if (reservation && reservation.kind !== 'busy') return reservation;
      await sleep(held || POLL_MS, undefined, { signal });
    }
  }

  /** Makes one call, and saves its reply under `key` before anything else sees it. */
  private async callWithinBudget(
    key: string,
    call: Call,
  ): Promise<Reply | Deferred | (NoReply & { kind: 'too-long' })> {
    const { settings, calls } = this;
    const { goal, session, effort, signal } = call.assignment;
    const { provider, model = '', caps, prices } = settings;
    const service = `${session}/${provider}/${model}`;
    const reservation = await this.reserve(key, service, call);
    if (reservation.kind === 'saved') return { kind: 'reply', exchange: reservation.exchange, fresh: false };
    if (reservation.kind === 'capped') {
      const { cap } = reservation;
      const [whose, setting] = cap === 'goal' ? ['goal', 'UNSORRY_GOAL_TOKENS'] : ['run', 'UNSORRY_RUN_TOKENS'];
      const reason = `The ${whose}'s cap of ${caps[cap]} tokens is reached. Raise ${setting}.`;
      return { kind: 'deferred', reason, metCaps: { [cap]: caps[cap] } };
    }

    const { id, usage: reserved } = reservation;
    // A renewal that fails is followed by another before the reservation lapses.
    const warn = warnOnce(this.report, 'The tokens of a request in flight could not be reserved again');
    const renewal = setInterval(() => void calls.renew(id).catch(warn), RESERVATION_MS / 3);
    const result = await this.source
      .call({ ...call, replyTokens: reserved.output })
      .finally(() => clearInterval(renewal))
      .catch(async (error: unknown) => {
        // A source throws when it is cancelled, or before it has sent anything.
        await calls.settle(id, signal.aborted ? 'unknown' : 'free');
        throw error;
      });

    const charge = typeof result.charge === 'object' ? withCost(result.charge, prices) : result.charge;
    if (result.kind === 'reply') {
      const ending = result.ending === 'cut' && reserved.output < call.replyTokens ? 'capped' : result.ending;
      const texts = { prompt: promptText(call.prompt), reply: settings.redact(result.text), ending };
      const usage = typeof charge === 'object' ? charge : reserved;
      const exchange = { key, goal, session, provider, model, effort, ...texts, usage, at: Date.now() };
      await calls.settle(id, charge, exchange);
      if (ending !== 'interrupted') await calls.recovered(service);
      return { kind: 'reply', exchange, fresh: true };
    }
    const retryAfterMs = result.kind === 'outage' ? await calls.holdOff(service, result.retryAfterMs) : undefined;
    await calls.settle(id, charge);
    if (result.kind === 'too-long') return result;
    const message = settings.redact(result.message);
    if (result.kind === 'refused') return { kind: 'deferred', reason: `${REFUSED} ${message}` };
    // The cause is left out, since it holds the request and whatever the server echoed.
    throw new InfrastructureError(message, { fatal: result.kind === 'fatal', retryAfterMs });
  }
}
