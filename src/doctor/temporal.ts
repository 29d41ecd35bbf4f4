import { SEARCH_ATTRIBUTES } from '../core/cycle/cycle.js';
import { messageOf } from '../core/errors.js';
import { fault, note, ok, present, SERVICE_MS, versionOf, type Examine } from './finding.js';

const examineProgram: Examine = async (patient) => {
  const program = await present(patient.tools.temporal());
  const remedy = 'Put `temporal` on PATH, set TEMPORAL_ADDRESS to a server, or let `unsorry run` install it (600 MB).';
  if (!program) return fault("Temporal's command line program is not installed.", remedy);
  return ok(await versionOf(program, { PATH: patient.env.PATH }, 'Reinstall it, or set TEMPORAL_ADDRESS to a server.'));
};

/** Unlike a worker's connection, this one registers nothing. */
const examineServer: Examine = async ({ env }) => {
  const { Connection } = await import('@temporalio/client');
  const { loadClientConnectConfig } = await import('@temporalio/envconfig');
  const { connectionOptions, namespace = 'default' } = loadClientConnectConfig({
    overrideEnvVars: env as Record<string, string>,
  });
  const server = `the server at ${connectionOptions.address}`;
  // Workers connect directly, whatever `https_proxy` says.
  const channelArgs = { 'grpc.enable_http_proxy': 0 };
  const connection = await Connection.connect({ ...connectionOptions, channelArgs, connectTimeout: SERVICE_MS }).catch(
    messageOf,
  );
  if (typeof connection === 'string') {
    const remedy = 'Start it, check the other TEMPORAL_* settings, or unset TEMPORAL_ADDRESS to have one started.';
    return fault(`There is no answer from ${server} (${connection}).`, remedy);
  }
  const ask = <T>(call: () => Promise<T>): Promise<T | string> =>
    connection.withDeadline(Date.now() + SERVICE_MS, call).catch(messageOf);
  try {
    const described = await ask(() => connection.workflowService.describeNamespace({ namespace }));
    if (typeof described === 'string') {
      const remedy = 'Create it, or change TEMPORAL_NAMESPACE or TEMPORAL_API_KEY.';
      return fault(`The namespace "${namespace}" cannot be used on ${server} (${described}).`, remedy);
    }
    const found = `The namespace "${namespace}" on ${server}`;
    const listed = await ask(() => connection.operatorService.listSearchAttributes({ namespace }));
    if (typeof listed !== 'string') return ok(found);
    const names = Object.values(SEARCH_ATTRIBUTES).join(', ');
    return note(`${found} does not let workers register search attributes.\nAdd ${names} as Keyword yourself.`);
  } finally {
    await connection.close();
  }
};

export const examineTemporal: Examine = async (patient) => {
  if (!patient.env.TEMPORAL_ADDRESS) return examineProgram(patient);
  return examineServer(patient).catch((error: unknown) =>
    fault(`The TEMPORAL_* settings cannot be used: ${messageOf(error)}`, 'Mend or unset the one that is named.'),
  );
};
