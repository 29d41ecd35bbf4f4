import { Client, Connection } from '@temporalio/client';
import { execa } from 'execa';
import { SEARCH_ATTRIBUTES } from '../../src/core/cycle/cycle.js';
import { openDevServer } from '../../src/tools/devServer.js';
import { tools } from './lean.js';
import { scratch } from './scratch.js';

/** A real Temporal server of the test's own. Unless `registered`, it knows none of the swarm's search attributes. */
export async function temporalServer({ registered = false } = {}) {
  const searchAttributes = registered ? Object.values(SEARCH_ATTRIBUTES) : [];
  const server = await openDevServer({ stateDir: scratch(), tools, searchAttributes });
  const connection = await Connection.connect({ address: server.address });
  const client = new Client({ connection });
  return {
    address: server.address,
    client,
    /** Temporal's own command line. */
    cli: async (...args) => execa(await tools.temporal(), [...args, '--address', server.address], { reject: false }),
    async list(query) {
      const found = [];
      for await (const workflow of client.workflow.list({ query })) found.push(workflow);
      return found;
    },
    /** The names of the activities that a workflow has scheduled, in order. */
    async activities(workflowId) {
      const { events } = await client.workflow.getHandle(workflowId).fetchHistory();
      return events.flatMap((event) => event.activityTaskScheduledEventAttributes?.activityType.name ?? []);
    },
    async close() {
      await connection.close();
      await server.close();
    },
  };
}
