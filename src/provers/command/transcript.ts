import * as z from 'zod';
import type { Usage } from '../../core/spending.js';

/** What an agent printed, reduced to what it said in the end. */
export interface Transcript {
  text: string;
  /** An error that the agent itself reported. */
  error?: string;
  /** It stopped at a limit on its own turns or spending, having worked until then. */
  exhausted?: boolean;
  usage?: Usage;
}

const count = z.number().catch(0);

/** Claude Code's `--output-format json`, and the events of Codex's `--json`. */
const Event = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('result'),
    subtype: z.string().catch(''),
    is_error: z.boolean().catch(false),
    result: z.string().catch(''),
    total_cost_usd: z.number().optional(),
    usage: z
      .object({
        input_tokens: count,
        cache_creation_input_tokens: count,
        cache_read_input_tokens: count,
        output_tokens: count,
      })
      .optional(),
  }),
  z.object({
    type: z.literal('item.completed'),
    item: z.object({ type: z.literal('agent_message'), text: z.string() }),
  }),
  z.object({
    type: z.literal('turn.completed'),
    usage: z.object({ input_tokens: count, cached_input_tokens: count, output_tokens: count }),
  }),
  z.object({ type: z.literal('turn.failed'), error: z.object({ message: z.string() }) }),
  z.object({ type: z.literal('error'), message: z.string() }),
  z.object({ type: z.literal('thread.started') }),
]);

function eventIn(line: string): z.infer<typeof Event> | undefined {
  try {
    return line.startsWith('{') ? Event.safeParse(JSON.parse(line)).data : undefined;
  } catch {
    return undefined;
  }
}

function withEvent(sofar: Transcript, event: z.infer<typeof Event>): Transcript {
  switch (event.type) {
    case 'result': {
      const { usage: used, total_cost_usd: cost } = event;
      const cached = used?.cache_read_input_tokens ?? 0;
      const input = used ? used.input_tokens + used.cache_creation_input_tokens + cached : 0;
      const usage = used && { input, cached, output: used.output_tokens, cost };
      if (event.subtype.startsWith('error_max')) return { text: event.result, usage, exhausted: true };
      return event.is_error ? { text: '', usage, error: event.result || event.subtype } : { text: event.result, usage };
    }
    case 'item.completed':
      return { ...sofar, text: event.item.text };
    case 'turn.completed': {
      const { input_tokens: input, cached_input_tokens: cached, output_tokens: output } = event.usage;
      // An error before this was one that the agent recovered from.
      return { text: sofar.text, usage: { input, cached, output } };
    }
    case 'turn.failed':
      return { ...sofar, error: event.error.message };
    case 'error':
      return { ...sofar, error: event.message };
    case 'thread.started':
      return sofar;
  }
}

/** Output in neither agent's format is taken as it is. */
export function readTranscript(stdout: string): Transcript {
  const events = stdout.split('\n').flatMap((line) => eventIn(line) ?? []);
  return events.length === 0 ? { text: stdout } : events.reduce(withEvent, { text: '' });
}
