import { existsSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { InfrastructureError } from '../../core/errors.js';
import { unlessMissing } from '../files.js';
import type { Report } from '../host.js';
import { checkSqlite } from '../sqlite.js';
import type { Tethered } from '../tether.js';
import { freePorts, launch, type Launch, type Ports } from './launch.js';

const DEFAULT_PORTS: Ports = { grpc: 7233, ui: 8233 };
const TRIES = 5;
const RETRY_MS = 200;

/** The server starts on a file with damaged pages, and only then fails, on each request that reads one. */
async function isDamaged(path: string): Promise<boolean> {
  const queries = ["select quick_check = 'ok' from pragma_quick_check(1)", 'select 1 from namespaces'];
  return existsSync(path) && (await checkSqlite(path, queries)) !== undefined;
}

/** Gives the name that the file is kept under. */
async function setAside(path: string): Promise<string> {
  await Promise.all(['-wal', '-shm'].map((suffix) => rm(path + suffix, { force: true })));
  await unlessMissing(rename(path, `${path}.damaged`));
  return `${path}.damaged`;
}

/** Starts a server on the `wanted` ports, or on any that are free. */
export async function start(
  options: Launch,
  wanted: Ports | undefined,
  report: Report,
): Promise<{ ports: Ports; child: Tethered }> {
  if (await isDamaged(options.database)) {
    const kept = await setAside(options.database);
    report(`Temporal's database was damaged, and is now ${kept}. Workflow history starts afresh; no proof is lost.`);
  }
  for (let tries = 1; ; tries++) {
    const ports = wanted ?? (await freePorts(tries === 1 ? DEFAULT_PORTS : undefined));
    const launched = await launch(options, ports);
    if (launched.kind === 'ready') return { ports, child: launched.child };
    // A first start that is cut short leaves part of a schema, which the server never completes.
    const unfinished = /no such (table|column)/.test(launched.output);
    // Another program can take a port between our look and the server's, and a server that is ending still has its own.
    const raced = /address already in use|can't set .*port/.test(launched.output);
    if (tries === TRIES || !(unfinished || raced || launched.killed)) {
      throw new InfrastructureError(
        `The Temporal server did not start: ${launched.output.slice(0, 600)}\nUpdate \`temporal\`, remove ${options.database} (it holds no proofs), or set TEMPORAL_ADDRESS to another server.`,
        { fatal: true },
      );
    }
    if (unfinished || (await isDamaged(options.database))) await setAside(options.database);
    await sleep(tries * RETRY_MS);
  }
}
