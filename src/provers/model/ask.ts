import type { Assignment, Deferred } from '../prover.js';
import { buildPrompt, type Brief } from './prompt/index.js';
import { purchase, type Bought, type Market } from './purchase.js';
import { promptText, type Prompt } from './source.js';

export interface Question {
  key: string;
  assignment: Assignment;
  /** Not called when the reply was saved before. */
  brief(): Promise<Brief>;
}

export type Ask = (question: Question) => Promise<Bought | Deferred>;

const LEAST_REPLY_TOKENS = 1024;
/** Fewer than any Lean text has, so that a prompt which is sized by it fits, with room for a reply. */
const CHARS_PER_TOKEN = 2;

export const RAISE_CONTEXT = "Raise the server's context length (for Ollama, OLLAMA_CONTEXT_LENGTH).";

/** Gets the reply to a question: the saved one, or a new one to as long a prompt as the model takes. */
export function asker(market: Market, report: (line: string) => void): Ask {
  const { settings, ledger } = market;
  /** Lowered for good once a smaller request has been answered, or the server has truncated a prompt. */
  let limits = { chars: settings.promptChars, replyTokens: Infinity };

  return async ({ key, assignment, brief: prepare }) => {
    const saved = await ledger.saved(key);
    if (saved) return { kind: 'bought', exchange: saved, fresh: false };
    const brief = await prepare();
    const write = (chars: number): Prompt => {
      const { system, context, task } = buildPrompt(brief, chars);
      return { system, context: settings.redact(context), task: settings.redact(task) };
    };
    const start = limits;
    for (let allowed = start, prompt = write(allowed.chars); ;) {
      const replyTokens = Math.min(settings.replyTokens * (brief.wasCut ? 2 : 1), allowed.replyTokens);
      const result = await purchase(market, key, { assignment, prompt, replyTokens });
      if (result.kind !== 'too-long') {
        if (result.kind === 'bought' && allowed !== start) limits = allowed;
        if (result.kind === 'bought' && result.fresh && result.exchange.ending === 'truncated') {
          const { input } = result.exchange.usage;
          limits = { ...limits, chars: Math.min(limits.chars, input * CHARS_PER_TOKEN) };
          report(
            `${assignment.goal}: the server read only ${input} tokens of the prompt, so shorter ones are sent. ${RAISE_CONTEXT}`,
          );
        }
        return result;
      }
      const { length } = promptText(prompt);
      const chars = Math.floor(Math.min(length, allowed.chars) / 2);
      const shorter = write(chars);
      const canShorten = promptText(shorter).length < length;
      if (result.shared && replyTokens > LEAST_REPLY_TOKENS && (!canShorten || replyTokens * 3 > length)) {
        allowed = { ...allowed, replyTokens: Math.floor(replyTokens / 2) };
      } else if (canShorten) {
        [allowed, prompt] = [{ ...allowed, chars }, shorter];
      } else {
        return { kind: 'deferred', reason: `The goal alone is too long for the model: ${result.message}` };
      }
      report(`${assignment.goal}: the request is too long for the model, so a shorter one is sent.`);
    }
  };
}
