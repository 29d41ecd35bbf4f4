import { existsSync } from 'node:fs';
import { InfrastructureError, messageOf } from '../../core/errors.js';
import type { Report } from '../host.js';
import { killTree, type Tethered } from '../tether.js';
import { isDamaged, setAside } from './database.js';
import { addSearchAttributes, freePorts, launch, type Launch, type Ports } from './launch.js';

const DEFAULT_PORTS: Ports = { grpc: 7233, ui: 8233 };
const TRIES = 5;
const RESTARTS = 3;

export interface Running {
  ports: Ports;
  /** Settles when the server has been stopped, or has died for good. */
  ended: Promise<void>;
  stop: () => void;
}

/** Clients hold the address, so a server that dies is started again on the same ports. */
function supervise(options: Launch, ports: Ports, first: Tethered, report: Report): Running {
  let child = first;
  let stopped = false;
  const watch = async (): Promise<void> => {
    for (let restarts = 0; ; restarts++) {
      await child;
      if (stopped) return;
      const next = restarts < RESTARTS ? await launch(options, ports) : undefined;
      if (next?.kind !== 'ready') return report('The Temporal server stopped. Run the command again to resume.');
      child = next.child;
      if (stopped) killTree(child);
    }
  };
  const stop = (): void => {
    stopped = true;
    // Its database commits to a write-ahead log, so there is nothing to wait for.
    killTree(child);
  };
  return { ports, ended: watch(), stop };
}

export async function start(options: Launch, report: Report): Promise<Running> {
  if (isDamaged(options.database)) {
    const kept = await setAside(options.database);
    report(`Temporal's database was damaged, and is now ${kept}. Workflow history starts afresh; no proof is lost.`);
  }
  for (let tries = 1; ; tries++) {
    const ports = await freePorts(tries === 1 ? DEFAULT_PORTS : undefined);
    const isNew = !existsSync(options.database);
    const launched = await launch(options, ports);
    if (launched.kind === 'ready') {
      await addSearchAttributes(options, ports, isNew).catch((error: unknown) => {
        killTree(launched.child);
        throw new InfrastructureError(`Temporal refused the search attributes: ${messageOf(error)}`, { fatal: true });
      });
      return supervise(options, ports, launched.child, report);
    }
    // A first start that is cut short leaves part of a schema, which the server never completes.
    const unfinished = /no such (table|column)/.test(launched.output);
    // Another program can take a port between our look and the server's.
    const raced = /address already in use|can't set .*port/.test(launched.output);
    if (tries === TRIES || !(unfinished || raced)) {
      throw new InfrastructureError(
        `The Temporal server did not start: ${launched.output.slice(0, 600)}\nUpdate \`temporal\`, remove ${options.database} (it holds no proofs), or set TEMPORAL_ADDRESS to another server.`,
        { fatal: true },
      );
    }
    if (unfinished || isDamaged(options.database)) await setAside(options.database);
  }
}
