import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

export const WRONG_LEMMA = 'Nat.soak_has_no_such_lemma';
export const goalId = (number) => `soak${number}`;
export const statement = (number) => `theorem ${goalId(number)} (n : Nat) : n + ${number} = ${number} + n := by`;

/** One goal in five is first answered wrongly, so that there is progress to keep. */
function replyTo(number, prompt) {
  const isWrong = number % 5 === 0 && !prompt.includes(WRONG_LEMMA);
  return `\`\`\`lean\n${statement(number)}\n  exact ${isWrong ? WRONG_LEMMA : 'Nat.add_comm _ _'}\n\`\`\`\n`;
}

function stream(response, content) {
  const events = [
    { choices: [{ index: 0, delta: { content } }] },
    { choices: [{ index: 0, delta: {}, finish_reason: 'stop' }] },
    { choices: [], usage: { prompt_tokens: 100, completion_tokens: 20 } },
  ];
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  response.end([...events.map((event) => JSON.stringify(event)), '[DONE]'].map((data) => `data: ${data}\n\n`).join(''));
}

/** A loopback server for chat completions. It answers only so many goals, and keeps other requests waiting. */
export async function startModel() {
  const answered = new Set();
  const waiting = new Set();
  let allowed = 0;
  let isDown = false;

  function serve() {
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
    const body = await json(incoming).catch(() => undefined);
    if (!body) return void response.destroy();
    const request = { number: Number(/theorem soak(\d+)/.exec(JSON.stringify(body.messages))?.[1]), body, response };
    waiting.add(request);
    response.on('close', () => waiting.delete(request));
    serve();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}/v1`,
    /** The goals whose requests are waiting. */
    held: () => [...waiting].map(({ number }) => goalId(number)),
    allow(count) {
      allowed = Math.max(allowed, count);
      serve();
    },
    allowOneMore() {
      this.allow(answered.size + 1);
    },
    setDown(down) {
      isDown = down;
      serve();
    },
    close: () => server.close().closeAllConnections(),
  };
}
