import type { Ending, Usage } from '../../core/spending.js';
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

export type Answer =
  | { kind: 'reply'; text: string; ending: Ending; usage: Usage }
  /** `shared`: the limit is on the prompt and the reply together, so a shorter reply would do too. */
  | { kind: 'too-long'; shared: boolean; message: string }
  /** `usage` is what a stream had cost when it broke. */
  | { kind: 'outage'; message: string; retryAfterMs?: number; usage?: Usage }
  | { kind: 'fatal'; message: string };

/** Where replies come from: a provider's API, or a coding agent. */
export interface Source {
  /** An agent edits a file and can run Lean. A model can only answer. */
  kind: 'model' | 'agent';
  call(call: Call): Promise<Answer>;
}

export function promptText(prompt: Prompt): string {
  return [prompt.system, prompt.context, prompt.task].join('\n\n');
}

/** For use before a call, and where a server reports no count. Lean's symbols take several bytes, and more tokens. */
export function estimateTokens(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / 3);
}
