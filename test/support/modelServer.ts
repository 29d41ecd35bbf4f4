import { createServer } from 'node:http';
import { text as readText } from 'node:stream/consumers';

export const KEY = 'sk-test-7Hq2LmZ9xWv4Rt8YbN3cKd6Fs1Gj5Pa0';

const servers = [];
afterAll(() => servers.forEach((server) => server.close().closeAllConnections()));

const ANTHROPIC_TYPES = {
  401: 'authentication_error',
  402: 'billing_error',
  404: 'not_found_error',
  413: 'request_too_large',
  429: 'rate_limit_error',
  500: 'api_error',
  529: 'overloaded_error',
};

const halves = (text) => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)];

/** Each protocol's error body, its whole reply, and its stream as the events before and after the reply's end. */
const PROTOCOLS = {
  '/v1/messages': {
    error: ({ status, message, ...more }) => ({
      type: 'error',
      error: { type: ANTHROPIC_TYPES[status] ?? 'invalid_request_error', message, ...more },
    }),
    whole: ({ text, cut, filtered, input, cached, output }, model) => ({
      id: 'msg_1',
      type: 'message',
      role: 'assistant',
      model,
      content: [{ type: 'text', text }],
      stop_reason: filtered ? 'refusal' : cut ? 'max_tokens' : 'end_turn',
      usage: { input_tokens: input - cached, cache_read_input_tokens: cached, output_tokens: output },
    }),
    events: ({ content, stop_reason, usage, ...message }) => [
      [
        { type: 'message_start', message: { ...message, content: [], usage: { ...usage, output_tokens: 1 } } },
        { type: 'ping' },
        { type: 'content_block_start', index: 0, content_block: { type: 'text', text: '' } },
        ...halves(content[0].text).map((text) => ({
          type: 'content_block_delta',
          index: 0,
          delta: { type: 'text_delta', text },
        })),
      ],
      [
        { type: 'content_block_stop', index: 0 },
        { type: 'message_delta', delta: { stop_reason }, usage: { output_tokens: usage.output_tokens } },
        { type: 'message_stop' },
      ],
    ],
    frame: (event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`,
  },
  '/v1/chat/completions': {
    error: ({ status, message, ...more }) => ({
      error: { message, type: status >= 500 ? 'server_error' : 'invalid_request_error', code: null, ...more },
    }),
    whole: ({ text, cut, filtered, refusal, input, cached, output }, model) => ({
      id: 'chatcmpl-1',
      object: 'chat.completion',
      model,
      choices: [
        {
          index: 0,
          message: { role: 'assistant', content: text, refusal },
          finish_reason: filtered ? 'content_filter' : cut ? 'length' : 'stop',
        },
      ],
      usage: { prompt_tokens: input, completion_tokens: output, prompt_tokens_details: { cached_tokens: cached } },
    }),
    events: ({ choices: [{ message, finish_reason }], usage }, request) => [
      [
        ...halves(message.content).map((content) => ({ content })),
        ...(message.refusal ? [{ refusal: message.refusal }] : []),
      ].map((delta) => ({ choices: [{ index: 0, delta }] })),
      [
        { choices: [{ index: 0, delta: {}, finish_reason }] },
        ...(request.stream_options?.include_usage ? [{ choices: [], usage }] : []),
        '[DONE]',
      ],
    ],
    frame: (event) => `data: ${event === '[DONE]' ? event : JSON.stringify(event)}\n\n`,
  },
};

function promptOf({ system = [], messages }) {
  const parts = [system, ...messages.map(({ content }) => content)].flat();
  return parts.map((part) => part.text ?? part).join('\n\n');
}

function respond(response, protocol, body, step) {
  const json = (status, value, headers = {}) =>
    response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(value));
  if (step.hang) return;
  if (step.drop) return response.destroy();
  if (step.status) {
    const { headers, ...error } = step;
    return json(step.status, protocol.error({ message: 'Try again later.', ...error }), headers);
  }
  const whole = protocol.whole({ input: 1000, cached: 0, output: 100, ...step }, body.model);
  if (!body.stream) return json(200, whole);
  const [before, after] = protocol.events(whole, body);
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  const write = (events, then = undefined) => response.write(events.map(protocol.frame).join(''), then);
  if (step.breaks === 'socket') return write(before, () => response.destroy());
  const error = protocol.error({ status: 529, message: 'Overloaded' });
  write([...before, ...({ early: [], error: [error] }[step.breaks] ?? after)]);
  response.end();
}

/**
 * A loopback stand-in for Anthropic's Messages API and for chat completions. Its script is a list of steps, whose last
 * repeats, or a function of the request and its number. A step is a reply's text, or one of:
 * `{ text, cut, filtered, refusal, input, cached, output }`, `{ text, breaks: 'socket' | 'early' | 'error' }`,
 * `{ status, message, headers, ...fields of the error }`, `{ hang: true }` and `{ drop: true }`.
 */
export async function modelServer(script) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const protocol = PROTOCOLS[incoming.url];
    if (!protocol) return response.writeHead(404).end('Not Found');
    const body = JSON.parse(await readText(incoming));
    const request = { path: incoming.url, headers: incoming.headers, body, prompt: promptOf(body) };
    const index = requests.push(request) - 1;
    const step = Array.isArray(script) ? (script[index] ?? script.at(-1)) : await script(request, index);
    respond(response, protocol, body, typeof step === 'string' ? { text: step } : step);
  });
  servers.push(server);
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const url = `http://127.0.0.1:${server.address().port}`;
  const variables = {
    anthropic: { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: KEY },
    openai: { OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: KEY, UNSORRY_MODEL: 'local-prover' },
  };
  return {
    url,
    requests,
    close: () => new Promise((resolve) => server.close(resolve)),
    env: (provider) => variables[provider],
  };
}

/** A reply with this code in a block. */
export const lean = (code) => `Here is the proof.\n\n\`\`\`lean\n${code}\n\`\`\`\n`;
