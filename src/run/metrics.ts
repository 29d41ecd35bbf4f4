import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';
import type { Services } from '../activities/services.js';
import { countGoals } from '../board/goals/overview.js';
import { poolSize, tasksAtWork } from '../board/goals/selection.js';
import { messageOf, UsageError } from '../core/errors.js';
import { warnOnce } from '../tools/timers.js';

const DEFAULT_PORT = 9464;

function registryFor({ project, settings, worker }: Services): Registry {
  const { board, scope } = project;
  const registry = new Registry();
  const registers = [registry];
  collectDefaultMetrics({ register: registry });
  const gauge = (name: string, help: string, label: string, read: () => Promise<Record<string, number>>): Gauge =>
    new Gauge({
      name,
      help,
      labelNames: [label],
      registers,
      async collect() {
        for (const [value, count] of Object.entries(await read())) this.set({ [label]: value }, count);
      },
    });
  gauge(
    'unsorry_goals',
    "The project's goals, by outcome.",
    'outcome',
    async () => (await countGoals(board, scope)).outcomes,
  );
  gauge('unsorry_backlog', 'Goals that await their turn in this session, or are having it.', 'pool', async () => ({
    viable: await poolSize(board, 'viable', { scope }),
    parked: settings.recovery ? await poolSize(board, 'parked', { scope }) : 0,
    in_flight: (await tasksAtWork(board)).length,
  }));
  gauge('unsorry_worker_slots', "This worker's slots for cycles.", 'state', async () => {
    const busy = worker.active.size;
    return { busy, free: Math.max(0, worker.slots - busy) };
  });
  const steps = new Histogram({
    name: 'unsorry_step_seconds',
    help: 'The time that activities took on this worker.',
    labelNames: ['step', 'outcome'],
    buckets: [0.01, 0.1, 1, 10, 60, 600],
    registers,
  });
  worker.onStep = (labels, seconds) => steps.observe(labels, seconds);
  return registry;
}

/** Serves `/metrics`, `/healthz` (the process answers) and `/readyz` (it reaches what it needs, and takes work), and gives their address. */
export async function serveMetrics(services: Services, ready: () => boolean): Promise<string> {
  const { metricsHost: host, metricsPort } = services.settings;
  const registry = registryFor(services);
  const warn = warnOnce(services.report, 'The metrics could not be read');
  async function answer(path: string | undefined): Promise<[number, string]> {
    if (path === '/metrics') return [200, await registry.metrics()];
    if (path === '/healthz') return [200, 'ok\n'];
    if (path === '/readyz') return ready() ? [200, 'ok\n'] : [503, 'not ready\n'];
    return [404, 'Try /metrics, /healthz or /readyz.\n'];
  }
  const server = createServer((request, response) => {
    void answer(request.url?.split('?')[0])
      .catch((error: unknown): [number, string] => {
        warn(error);
        return [503, 'The board cannot be read.\n'];
      })
      .then(([status, body]) => response.writeHead(status, { 'content-type': registry.contentType }).end(body));
  });
  const listen = (port: number): Promise<unknown> => once(server.listen(port, host), 'listening');
  // Workers on one machine cannot all have the default port.
  await listen(metricsPort ?? DEFAULT_PORT)
    .catch((error: unknown) => (metricsPort === undefined ? listen(0) : Promise.reject(error)))
    .catch((error: unknown) => {
      throw new UsageError(`Metrics cannot be served (${messageOf(error)}). Change UNSORRY_METRICS_HOST or _PORT.`);
    });
  services.onClose(() => server.close().closeAllConnections());
  return `http://${host}:${(server.address() as AddressInfo).port}`;
}
