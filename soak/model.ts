import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';

export const WRONG_LEMMA = 'Nat.soak_has_no_such_lemma';
export const goalId = (number: number): string => `soak${number}`;
export const statement = (number: number): string =>
  `theorem ${goalId(number)} (n : Nat) : n + ${number} = ${number} + n := by`;

export interface Model {
  url: string;
  /** The goals whose requests are waiting. */
  held(): string[];
  /** Lets it answer this many goals in all. */
  allow(count: number): void;
  allowOneMore(): void;
  setDown(down: boolean): void;
  close(): void;
}

interface Request {
  /** The goal's. */
  number: number;
  body: { messages: unknown; stream?: boolean };
  response: ServerResponse;
}

/** One goal in five is first answered wrongly, so that there is progress to keep. */
function replyTo(number: number, prompt: string): string {
  const isWrong = number % 5 === 0 && !prompt.includes(WRONG_LEMMA);
  return `\`\`\`lean\n${statement(number)}\n  exact ${isWrong ? WRONG_LEMMA : 'Nat.add_comm _ _'}\n\`\`\`\n`;
}

function stream(response: ServerResponse, content: string): void {
  const events = [
    { choices: [{ index: 0, delta: { content } }] },
    { choices: [{ index: 0, delta: {}, finish_reason: 'stop' }] },
    { choices: [], usage: { prompt_tokens: 100, completion_tokens: 20 } },
  ];
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  response.end([...events.map((event) => JSON.stringify(event)), '[DONE]'].map((data) => `data: ${data}\n\n`).join(''));
}

/** A loopback server for chat completions. It answers only so many goals, and keeps other requests waiting. */
export async function startModel(): Promise<Model> {
  const answered = new Set<number>();
  const waiting = new Set<Request>();
  let allowed = 0;
  let isDown = false;

  function serve(): void {
    for (const request of waiting) {
      const { number, body, response } = request;
      if (!isDown && !answered.has(number) && answered.size >= allowed) continue;
      waiting.delete(request);
      if (isDown) {
        response.writeHead(503, { 'content-type': 'application/json' }).end('{"error":{"message":"Overloaded"}}');
        continue;
      }
      answered.add(number);
      const content = replyTo(number, JSON.stringify(body.messages));
      if (body.stream) stream(response, content);
      else response.end(JSON.stringify({ choices: [{ message: { content } }] }));
    }
  }

  const server = createServer(async (incoming, response) => {
    const body = (await json(incoming).catch(() => undefined)) as Request['body'] | undefined;
    if (!body) return void response.destroy();
    const request = { number: Number(/theorem soak(\d+)/.exec(JSON.stringify(body.messages))?.[1]), body, response };
    waiting.add(request);
    response.on('close', () => waiting.delete(request));
    serve();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const model: Model = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    held: () => [...waiting].map(({ number }) => goalId(number)),
    allow(count) {
      allowed = Math.max(allowed, count);
      serve();
    },
    allowOneMore: () => model.allow(answered.size + 1),
    setDown(down) {
      isDown = down;
      serve();
    },
    close: () => server.close().closeAllConnections(),
  };
  return model;
}
