import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import * as z from 'zod';
import { messageOf } from '../../core/errors.js';
import { tether, type Command } from '../../tools/tether.js';

const MOST_AT_ONCE = 8;
const Request = z.object({ args: z.array(z.string()), input: z.string() });

const CLIENT = `
const [socketPath, ...args] = process.argv.slice(1);
const input = args.includes('--stdin') ? fs.readFileSync(0, 'utf8') : '';
http.request({ socketPath, method: 'POST' }, async (response) => {
  const { stdout, stderr, exitCode } = await require('stream/consumers').json(response);
  if (stdout) console.log(stdout);
  if (stderr) console.error(stderr);
  process.exitCode = exitCode;
}).end(JSON.stringify({ args, input }));`;

/**
 * Runs `lean` for a confined agent until the signal fires, and gives the command by which the agent asks for it. A
 * goal can run code, so Lean must not share the agent's sandbox, which has a key and the network. Sandboxes do not
 * nest, so Lean is started from here, in one of its own.
 */
export async function relayLean(lean: Command, socket: string, signal: AbortSignal): Promise<Command> {
  const server = createServer((request, response) => {
    const hungUp = new AbortController();
    response.once('close', () => hungUp.abort());
    void json(request)
      .then((body) => {
        const { args, input } = Request.parse(body);
        return tether({ ...lean, args: [...lean.args, ...args] }, { input, signal: hungUp.signal });
      })
      .catch((error: unknown) => ({ stdout: '', stderr: messageOf(error), exitCode: 1 }))
      .then(({ stdout, stderr, exitCode = 1 }) => response.end(JSON.stringify({ stdout, stderr, exitCode })));
  });
  server.maxConnections = MOST_AT_ONCE;
  signal.addEventListener('abort', () => server.close().closeAllConnections());
  await once(server.listen(socket), 'listening');
  return { file: process.execPath, args: ['-e', CLIENT, '--', socket], env: {} };
}
