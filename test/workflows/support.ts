import { randomUUID } from 'node:crypto';
import { DefaultLogger, NativeConnection, Runtime, Worker } from '@temporalio/worker';
import { startEach } from '../../src/activities/startCycles.js';
import { provingQueue } from '../../src/core/cycle/cycle.js';
import { workflowBundle } from '../../src/worker.js';

export { workflowBundle };

Runtime.install({
  logger: new DefaultLogger('ERROR', () => {}),
  shutdownSignals: [],
  telemetryOptions: { logging: { filter: { core: 'ERROR', other: 'ERROR' }, forward: {} } },
});

export const claimOn = (goal, more = {}) => ({
  kind: 'claimed',
  ticket: { project: 'p', goal, token: 1 },
  reassemble: false,
  ladder: ['high', 'xhigh', 'max'].map((effort) => ({ prover: 'tactics', effort, upTo: 1 })),
  maySplit: true,
  budget: 1,
  tries: 2,
  ...more,
});

const USUAL = {
  select: ({ goal, offered }) => ({ kind: 'goal', goal: goal ?? offered ?? 'g' }),
  claim: ({ goal }) => claimOn(goal),
  reassemble: () => ({ kind: 'failed' }),
  attempt: () => ({ kind: 'saved' }),
  decompose: () => ({ kind: 'failed' }),
  demote: () => ({ kind: 'saved' }),
  release: ({ reason }) => ({ kind: 'released', reason }),
  land: () => 'proved',
  yetToClaim: () => [],
  plan: () => ({ free: 0, offers: [], inFlight: 0 }),
};

/**
 * Serves the built workflows on a real server. Their activities answer from a script, so that each turn of the control
 * flow can be reached at will; the end-to-end tests run the real ones.
 */
export async function scriptedWorker(server) {
  const connection = await NativeConnection.connect({ address: server.address });
  const taskQueue = randomUUID();
  let [script, calls] = [{}, []];
  const activity = (name) => async (request) => (calls.push([name, request]), (script[name] ?? USUAL[name])(request));
  const activities = Object.fromEntries(Object.keys(USUAL).map((name) => [name, activity(name)]));
  activities.startEach = (cycles) => startEach(server, cycles);
  const workers = [
    await Worker.create({ connection, taskQueue, activities, workflowBundle }),
    await Worker.create({ connection, taskQueue: provingQueue(taskQueue), activities }),
  ];
  const running = workers.map((worker) => worker.run());
  return {
    async start(type, input, answers = {}) {
      [script, calls] = [answers, []];
      const handle = await server.client.workflow.start(type, { taskQueue, workflowId: randomUUID(), args: [input] });
      return { handle, calls, steps: () => calls.map(([name]) => name).join(' ') };
    },
    async close() {
      workers.forEach((worker) => worker.shutdown());
      await Promise.all(running);
      await connection.close();
    },
  };
}
