import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { eventsAfter, type BoardEvent } from '../../src/board/history/events.js';
import { openBoard } from '../../src/board/database/open.js';
import type { Board } from '../../src/board/schema.js';
import { openDevServer, type DevServer } from '../../src/tools/devServer.js';
import { startPostgres } from '../../test/support/postgres.js';
import { queue, times } from '../support/goals.js';
import { BIN, env, folderOf, machineCpu, tools } from '../support/measure.js';
import { row, type Row } from '../support/suite.js';

interface Servers {
  postgres: Awaited<ReturnType<typeof startPostgres>>;
  temporal: DevServer;
}

interface Load {
  workers: number;
  /** How many each worker runs at once. */
  cycles: number;
  goals: number;
  /** How long the model takes to answer. */
  seconds: number;
}

/** With the quicker model, the workers also compete for this machine's cores. */
const LOADS = [
  { cycles: 1, goals: 8, seconds: 20 },
  { cycles: 2, goals: 32, seconds: 8 },
];

const goal = (k: number): string => `theorem goal_${k} (n : Nat) : n + ${k} = ${k} + n := by\n  sorry\n`;

/** A loopback stand-in for a chat completions server, which takes this long to give a right answer. */
async function slowModel(seconds: number): Promise<Server> {
  const server = createServer(async (request, response) => {
    await Promise.all([text(request), sleep(seconds * 1000)]);
    const chunks = [
      { choices: [{ index: 0, delta: { content: '```lean\nexact Nat.add_comm _ _\n```' } }] },
      { choices: [{ index: 0, delta: {}, finish_reason: 'stop' }] },
      // Without this, each request is charged all that it reserved, and the run's cap stops the goals.
      { choices: [], usage: { prompt_tokens: 100, completion_tokens: 20 } },
    ];
    const events = [...chunks.map((chunk) => JSON.stringify(chunk)), '[DONE]'];
    response
      .writeHead(200, { 'content-type': 'text/event-stream' })
      .end(events.map((data) => `data: ${data}\n\n`).join(''));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server;
}

async function waitFor(board: Board, type: string, count: number, after = 0): Promise<BoardEvent[]> {
  for (const found: BoardEvent[] = []; ; await sleep(100)) {
    for (const event of await eventsAfter(board, after)) {
      after = event.id;
      if (event.type === type && found.push(event) === count) return found;
    }
  }
}

/** Starts workers on an empty queue, so that their start-up is not timed, and then gives them goals. */
async function work(
  { postgres, temporal }: Servers,
  name: string,
  { workers, cycles, goals, seconds }: Load,
): Promise<{ wall: number; cpu: number }> {
  const [root, model, databaseUrl] = [queue(0), await slowModel(seconds), await postgres.database()];
  const settings = {
    ...env,
    TEMPORAL_ADDRESS: temporal.address,
    UNSORRY_TASK_QUEUE: name,
    UNSORRY_DATABASE_URL: databaseUrl,
    UNSORRY_CYCLES: `${cycles}`,
    UNSORRY_SYNC_SECONDS: '1',
    UNSORRY_MODEL: 'stand-in',
    OPENAI_BASE_URL: `http://127.0.0.1:${(model.address() as AddressInfo).port}/v1`,
  };
  const args = [BIN, 'worker', root, '--provider', 'openai', '--budget', '0', '--jobs', '1'];
  const children = times(workers, () =>
    execa(process.execPath, args, { env: settings, extendEnv: false, reject: false }),
  );
  const serving = children.map(
    ({ stderr }) => new Promise<void>((resolve) => stderr.on('data', (line) => /is serving/.test(line) && resolve())),
  );
  await Promise.all(serving);
  const board = await openBoard({ stateDir: root, databaseUrl, report() {} });
  await execa('cp', ['-r', `${queue(goals, goal)}/goals`, root]);
  const [first] = await waitFor(board, 'task:claimed', 1);
  const cpu = machineCpu();
  const landed = await waitFor(board, 'result:landed', goals);
  const figures = { wall: (landed.at(-1)!.at - first!.at) / 1000, cpu: machineCpu() - cpu };
  if (landed.some((event) => event.detail.outcome !== 'proved')) throw new Error('A goal was not proved.');
  for (const child of children) child.kill('SIGTERM');
  await Promise.all([...children, board.destroy()]);
  model.close();
  return figures;
}

/** Workers on one Temporal server and one PostgreSQL board: how they scale, and what a cycle costs with no waiting. */
export async function workers(): Promise<Row[]> {
  const services = {
    postgres: await startPostgres(),
    temporal: await openDevServer({ stateDir: folderOf(), tools, searchAttributes: [] }),
  };
  try {
    const rows: Row[] = [];
    for (const [index, load] of LOADS.entries()) {
      const one = await work(services, `one-${index}`, { ...load, workers: 1 });
      const four = await work(services, `four-${index}`, { ...load, workers: 4 });
      rows.push(
        row(`${load.goals} goals, a model that takes ${load.seconds} s: one worker`, one.wall, 's'),
        row('the same: four workers', four.wall, 's'),
        row('four workers against one', one.wall / four.wall, '×'),
      );
    }
    const instant = await work(services, 'instant', { workers: 1, cycles: 8, goals: 200, seconds: 0 });
    return [
      ...rows,
      row('a cycle with an instant model: CPU of the whole machine', (1000 * instant.cpu) / 200, 'ms'),
      row('the same: cycles a second', 200 / instant.wall, ''),
    ];
  } finally {
    await Promise.all([services.postgres.stop(), services.temporal.close()]);
  }
}
