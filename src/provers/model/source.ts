import type { Charge, Ending } from '../../core/spending.js';
import type { Assignment } from '../prover.js';

export interface Prompt {
  /** The same for every goal. */
  system: string;
  /** The same for every attempt on one goal, so that a provider can cache up to its end. */
  context: string;
  task: string;
}

export interface Call {
  assignment: Assignment;
  prompt: Prompt;
  replyTokens: number;
}

/** Why a call gave no reply. */
export type NoReply =
  /** `shared`: the limit is on the prompt and the reply together, so a shorter reply would do too. */
  | { kind: 'too-long'; shared: boolean; message: string }
  | { kind: 'refused'; message: string }
  | { kind: 'outage'; message: string; retryAfterMs?: number }
  | { kind: 'fatal'; message: string };

export type CallResult = { charge: Charge } & ({ kind: 'reply'; text: string; ending: Ending } | NoReply);

/** Where replies come from: a provider's API, or a coding agent. */
export interface ReplySource {
  /** An agent edits a file and can run Lean. A model can only answer. */
  kind: 'model' | 'agent';
  call(call: Call): Promise<CallResult>;
}

export function promptText(prompt: Prompt): string {
  return [prompt.system, prompt.context, prompt.task].join('\n\n');
}

/** For use before a call. Lean's symbols take several bytes, and more tokens. */
export function estimateTokens(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / 3);
}

/** Whether a reply declines in plain words and holds no code. One that says that it found no proof does not. */
export function declines(reply: string): boolean {
  const refusal = /\bI(?: can(?:not|['’]t)| won['’]t|(?:['’]m| am) (?:not |un)able to) (?:help|assist|comply) with th/;
  return reply.length < 500 && refusal.test(reply) && !/`|:=/.test(reply);
}
