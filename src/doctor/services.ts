import { devNull } from 'node:os';
import { Connection } from '@temporalio/client';
import { loadClientConnectConfig } from '@temporalio/envconfig';
import { SEARCH_ATTRIBUTES } from '../core/cycle/cycle.js';
import { findOrigin } from '../remote/origin.js';
import { Transport } from '../remote/transport.js';
import { failWith, fault, ifNotInstalled, note, ok, SERVICE_MS, versionOf, type Check } from './check.js';

const checkTemporalProgram: Check = async ({ tools, env }) => {
  const program = await tools.temporal().catch(ifNotInstalled);
  const remedy = 'Put `temporal` on PATH, set TEMPORAL_ADDRESS to a server, or let `unsorry run` install it (600 MB).';
  if (!program) return fault("Temporal's command line program is not installed.", remedy);
  return ok(await versionOf(program, { PATH: env.PATH }, 'Reinstall it, or set TEMPORAL_ADDRESS to a server.'));
};

/** Unlike a worker's connection, this one registers nothing. */
const checkTemporalServer: Check = async ({ env }) => {
  const { connectionOptions, namespace = 'default' } = await Promise.resolve(env as Record<string, string>)
    .then((overrideEnvVars) => loadClientConnectConfig({ overrideEnvVars }))
    .catch(failWith('The TEMPORAL_* settings cannot be used', 'Mend or unset the one that is named.'));
  const server = `the server at ${connectionOptions.address}`;
  // Workers connect directly, whatever `https_proxy` says.
  const options = { ...connectionOptions, channelArgs: { 'grpc.enable_http_proxy': 0 }, connectTimeout: SERVICE_MS };
  const toStart = 'Start it, check the other TEMPORAL_* settings, or unset TEMPORAL_ADDRESS to have one started.';
  const connection = await Connection.connect(options).catch(failWith(`There is no answer from ${server}`, toStart));
  const ask = <T>(call: () => Promise<T>): Promise<T> => connection.withDeadline(Date.now() + SERVICE_MS, call);
  try {
    const toCreate = 'Create it, or change TEMPORAL_NAMESPACE or TEMPORAL_API_KEY.';
    await ask(() => connection.workflowService.describeNamespace({ namespace })).catch(
      failWith(`The namespace "${namespace}" cannot be used on ${server}`, toCreate),
    );
    const found = `The namespace "${namespace}" on ${server}`;
    const names = Object.values(SEARCH_ATTRIBUTES).join(', ');
    return await ask(() => connection.operatorService.listSearchAttributes({ namespace })).then(
      () => ok(found),
      () => note(`${found} does not let workers register search attributes.\nAdd ${names} as Keyword yourself.`),
    );
  } finally {
    await connection.close();
  }
};

export const checkTemporal: Check = (context) =>
  context.env.TEMPORAL_ADDRESS ? checkTemporalServer(context) : checkTemporalProgram(context);

/** Lists the remote's branches, which shows the right to read. Only a push would show the right to write. */
export const checkRemote: Check = async (context) => {
  const origin = await findOrigin(context.root, context.isQueue, context);
  if (!origin) return ok('None is set, so results stay on this machine.');
  const { branch, land } = context.settings;
  const { name } = origin.address;
  const heads = await new Transport(devNull, origin).heads();
  if (!heads.has(branch)) {
    return fault(`${name} has no branch "${branch}".`, 'Push the queue there, or change UNSORRY_BRANCH.');
  }
  return ok(`The branch ${branch} of ${name} can be read. Results land by ${land.replace('-', ' ')}.`);
};
