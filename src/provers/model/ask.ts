import type { Exchange } from '../../core/spending.js';
import type { Assignment } from '../prover.js';
import { buildPrompt, type Brief } from './prompt/index.js';
import { purchase, type Deferred, type Market } from './purchase.js';
import { promptText, type Prompt } from './source.js';

export interface Question {
  key: string;
  assignment: Assignment;
  /** Not called when the reply was saved before. */
  brief(): Promise<Brief>;
}

export type Ask = (question: Question) => Promise<{ kind: 'bought'; exchange: Exchange } | Deferred>;

const LEAST_REPLY_TOKENS = 1024;

/** Gets the reply to a question: the saved one, or a new one to as long a prompt as the model takes. */
export function asker(market: Market, report: (line: string) => void): Ask {
  const { settings, ledger } = market;
  /** Lowered for good once a smaller request has been answered. */
  let limits = { chars: settings.promptChars, replyTokens: Infinity };

  return async ({ key, assignment, brief: prepare }) => {
    const saved = await ledger.saved(key);
    if (saved) return { kind: 'bought', exchange: saved };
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
