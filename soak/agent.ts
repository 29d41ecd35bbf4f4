// The smallest coding agent: it asks the loopback model, and prints the reply.
import { request } from 'node:http';
import { json, text } from 'node:stream/consumers';

interface Answer {
  error?: { message: string };
  choices: [{ message: { content: string } }];
}

const body = JSON.stringify({ messages: [{ role: 'user', content: await text(process.stdin) }] });
request(`${process.env.OPENAI_BASE_URL}/chat/completions`, { method: 'POST' }, async (response) => {
  const answer = (await json(response)) as Answer;
  if (answer.error) throw new Error(`API error: ${answer.error.message}`);
  console.log(answer.choices[0].message.content);
}).end(body);
