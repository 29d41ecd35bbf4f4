import { hang } from '../../../core/leanText/text.js';
import type { ProofStep } from '../methods/method.js';
import { messagesOf, type SearchSession } from './session.js';
import type { HelperLemma } from './memory.js';
import { framed, SHOW_GOALS, type ProofSite } from './site.js';

/** A goal, by the script that leads to it from its site. Lean keeps that script's states from check to check. */
export interface GoalPosition {
  site: ProofSite;
  path: string[];
  /** What the path costs to check. */
  seconds: number;
}

export type Probe = { seconds: number } & (
  | { kind: 'worked'; index: number; printed: string; suggestions: string[] }
  | { kind: 'failed' }
  /** An error that `first` does not catch, such as a syntax error, so some steps may not have run. */
  | { kind: 'broke' }
  | { kind: 'slow' }
);

/** Tries steps in turn, in one check, and tells of the first that works. */
export async function probe(
  session: SearchSession,
  { site, path, seconds: pathSeconds }: GoalPosition,
  facts: HelperLemma[],
  steps: Pick<ProofStep, 'tactic' | 'kind'>[],
  limit: number,
): Promise<Probe> {
  const alternatives = steps.map(({ tactic, kind }, index) => {
    const closes = kind === 'quick' || kind === 'closer';
    const lines = [tactic, ...(closes ? ['done'] : []), `trace "#${index}"`, ...(closes ? [] : [SHOW_GOALS])];
    return `| (${hang(lines.join('\n'), 3)})`;
  });
  const script = [...path, 'first', ...alternatives, '| skip'].join('\n');
  const result = await session.check(site.tail(framed(script, site.guard), facts), limit + pathSeconds);
  const seconds = result.spent;
  if (result.kind !== 'done') return { kind: result.cause === 'deadline' ? 'slow' : 'broke', seconds };
  if (messagesOf(result.diagnostics, 'error').length > 0) return { kind: 'broke', seconds };
  const messages = messagesOf(result.diagnostics, 'information');
  const at = messages.findIndex((message) => /^#\d/.test(message));
  if (at < 0) return { kind: 'failed', seconds };
  const suggestions = messages.filter((message) => message.startsWith('Try th'));
  return {
    kind: 'worked',
    index: parseInt(messages[at]!.slice(1)),
    printed: messages[at + 1] ?? '',
    suggestions,
    seconds,
  };
}

/** The first tactic of a `Try this` message. */
export function suggested(message: string | undefined): string | undefined {
  const [, first] = /^Try th\w+:\s*(?:\[apply\] )?([^]*?)(?=\n\s*\[apply\]|\n\s*--|$)/.exec(message ?? '') ?? [];
  return first?.replace(/\s*\n\s*/g, ' ').trim() || undefined;
}
