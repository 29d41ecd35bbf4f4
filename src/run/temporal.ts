import { Client, isGrpcServiceError } from '@temporalio/client';
import {
  DefaultLogger,
  IllegalStateError,
  NativeConnection,
  Runtime,
  type NativeConnectionOptions,
} from '@temporalio/worker';
import { SEARCH_ATTRIBUTES } from '../core/cycle/cycle.js';
import { InfrastructureError, messageOf, UsageError } from '../core/errors.js';
import type { ServerAddress } from '../tools/devServer.js';
import type { Context } from './context.js';
import { createLogger } from './logger.js';

export interface Temporal {
  connection: NativeConnection;
  namespace: string;
  client: Client;
  close(): Promise<void>;
}

const KEYWORD = 2;
const NOT_FOUND = 5;
/**
 * ALREADY_EXISTS, when another worker was first. PERMISSION_DENIED, UNIMPLEMENTED and UNAUTHENTICATED, where the
 * operator service is closed to us, as on Temporal Cloud, and the attributes are registered by hand.
 */
const EXPECTED_REFUSALS = [6, 7, 12, 16];

/** The SDK's runtime is one for the process, and would otherwise take over its signals and write to its terminal. */
function installRuntime(context: Context): void {
  const log = createLogger(context);
  const logger = new DefaultLogger('DEBUG', ({ level, message, meta }) => {
    log[level.toLowerCase() as Lowercase<typeof level>](meta ?? {}, message);
  });
  try {
    const logging = { filter: { core: 'WARN', other: 'WARN' }, forward: {} } as const;
    Runtime.install({ logger, shutdownSignals: [], telemetryOptions: { logging } });
  } catch (error) {
    // An earlier run in this process, or the program that embeds us, has installed one.
    if (!(error instanceof IllegalStateError)) throw error;
  }
}

async function target({ env }: Context, server: ServerAddress | undefined): Promise<[NativeConnectionOptions, string]> {
  if (server) return [{ address: server.address }, 'default'];
  const { loadClientConnectConfig } = await import('@temporalio/envconfig');
  try {
    const { connectionOptions, namespace } = loadClientConnectConfig({
      overrideEnvVars: env as Record<string, string>,
    });
    return [connectionOptions, namespace ?? 'default'];
  } catch (error) {
    throw new UsageError(`The TEMPORAL_* settings cannot be used: ${messageOf(error)}`);
  }
}

async function registerAttributes({ connection, namespace }: Temporal, { report }: Context): Promise<void> {
  const { operatorService } = connection;
  try {
    const { customAttributes } = await operatorService.listSearchAttributes({ namespace });
    const missing = Object.values(SEARCH_ATTRIBUTES).filter((name) => !(name in customAttributes));
    const searchAttributes = Object.fromEntries(missing.map((name) => [name, KEYWORD]));
    if (missing.length > 0) await operatorService.addSearchAttributes({ namespace, searchAttributes });
  } catch (error) {
    if (!isGrpcServiceError(error)) throw error;
    if (error.code === NOT_FOUND) {
      throw new UsageError(`Temporal has no namespace "${namespace}". Create it, or change TEMPORAL_NAMESPACE.`);
    }
    if (!EXPECTED_REFUSALS.includes(error.code)) report(`Temporal refused the search attributes: ${error.details}`);
  }
}

/** Connects to the project's dev server or, without one, as Temporal's standard environment settings say. */
export async function connect(context: Context, server: ServerAddress | undefined): Promise<Temporal> {
  installRuntime(context);
  const [options, namespace] = await target(context, server);
  const connection = await NativeConnection.connect(options).catch((error: unknown) => {
    const cause = /message: "([^"]+)"/.exec(messageOf(error))?.[1] ?? messageOf(error).slice(0, 200);
    throw new InfrastructureError(
      `Temporal cannot be reached at ${options.address} (${cause}). ` +
        'Start it there, or unset TEMPORAL_ADDRESS to have a local server started.',
      { fatal: true },
    );
  });
  const temporal = {
    connection,
    namespace,
    client: new Client({ connection, namespace }),
    close: () => connection.close(),
  };
  if (server) return temporal;
  await registerAttributes(temporal, context).catch(async (error: unknown) => {
    await temporal.close();
    throw error;
  });
  return temporal;
}
