import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { InfrastructureError } from '../core/errors.js';
import { LOOPBACK, startServer, type Ports } from './devServerProcess.js';
import { DiskFull, NO_SPACE } from './diskSpace.js';
import type { Report } from './host.js';
import { tryLock, withLock } from './lock.js';
import { killTree, type Tethered } from './tether.js';
import { pause } from './timers.js';
import type { Tools } from './tools.js';

export interface ServerAddress {
  address: string;
  uiUrl: string;
}

export interface DevServer extends ServerAddress {
  /** Whether this call started it. */
  owned: boolean;
  /** Fires, with the cause, when the server cannot be kept running. */
  failed: AbortSignal;
  /** Stops the server if it is this command's. Any other command that uses it then starts its own in its place. */
  close(): Promise<void>;
}

interface DevServerOptions {
  stateDir: string;
  tools: Tools;
  /** Registered with the type Keyword, when the server's database is new. */
  searchAttributes: string[];
  report?: Report;
}

/** How often an attached command checks that the server still has an owner. */
const POLL_MS = 250;
/** A server that dies this many times in a row, each time within moments of its start, is given up. */
const MAX_QUICK_DEATHS = 10;
const QUICK_MS = 3000;

/**
 * The command that runs the server holds `owner`, and one of those that are attached to it holds `attached`. Starting
 * and attaching both happen under `starting`, so whoever finds `owner` held reads the ports of a live server.
 */
function filesOf(stateDir: string): Record<'starting' | 'owner' | 'attached' | 'ports' | 'database', string> {
  const folder = resolve(stateDir, 'temporal');
  return {
    starting: join(folder, 'door.lock'),
    owner: join(folder, 'owner.lock'),
    attached: join(folder, 'attached.lock'),
    ports: join(folder, 'ports.json'),
    database: join(folder, 'temporal.db'),
  };
}

function addresses({ grpc, ui }: Ports): ServerAddress {
  return { address: `${LOOPBACK}:${grpc}`, uiUrl: `http://${LOOPBACK}:${ui}` };
}

const readPorts = async (path: string): Promise<Ports> => JSON.parse(await readFile(path, 'utf8')) as Ports;

function isHeld(lock: string): boolean {
  const release = tryLock(lock);
  release?.();
  return !release;
}

/** The project's live server, if it has one. Starts nothing. */
export async function findDevServer(stateDir: string): Promise<ServerAddress | undefined> {
  const files = filesOf(stateDir);
  if (!existsSync(files.starting)) return undefined;
  return withLock(files.starting, async () =>
    isHeld(files.owner) ? addresses(await readPorts(files.ports)) : undefined,
  );
}

/**
 * Attaches to the project's server, or starts one that cannot outlive this process. Until it is closed, a server is
 * kept at that address: one that dies is started again, and one whose owner has ended is replaced by our own.
 */
export async function openDevServer(options: DevServerOptions): Promise<DevServer> {
  const { stateDir, tools, searchAttributes, report = () => {} } = options;
  const files = filesOf(stateDir);
  const [closing, failure] = [new AbortController(), new AbortController()];
  const locks: Partial<Record<'owner' | 'attached', () => void>> = {};
  let child: Tethered | undefined;
  let started = 0;

  /** Starts a server unless another command owns one. Clients hold its address, so `inUse` ports are kept. */
  const ensure = (inUse?: Ports): Promise<Ports> =>
    withLock(files.starting, async () => {
      if (!(locks.owner ??= tryLock(files.owner))) {
        locks.attached ??= tryLock(files.attached);
        return inUse ?? readPorts(files.ports);
      }
      locks.attached = void locks.attached?.();
      const wanted = inUse ?? (isHeld(files.attached) ? await readPorts(files.ports) : undefined);
      const running = await startServer({ tools, database: files.database, searchAttributes }, wanted, report);
      [child, started] = [running.child, Date.now()];
      // The server stays up on a full disk, and fails every write.
      child.stderr.on('data', (chunk: Buffer) => {
        if (NO_SPACE.test(chunk.toString())) failure.abort(new DiskFull(dirname(files.database)));
      });
      if (!wanted) await writeFile(files.ports, JSON.stringify(running.ports));
      return running.ports;
    });

  async function keepRunning(ports: Ports): Promise<void> {
    for (let quickDeaths = 0; !closing.signal.aborted;) {
      await (child ?? pause(POLL_MS, closing.signal));
      if (closing.signal.aborted) return;
      if (child) {
        quickDeaths = Date.now() - started < QUICK_MS ? quickDeaths + 1 : 0;
        if (quickDeaths === MAX_QUICK_DEATHS) {
          const message = 'The Temporal server keeps dying, perhaps for want of memory. Run again to resume.';
          throw new InfrastructureError(message, { fatal: true });
        }
        report('The Temporal server died, and is being started again.');
      }
      await ensure(ports);
    }
  }

  async function stopAndUnlock(): Promise<void> {
    // Its database commits to a write-ahead log, so there is nothing to wait for.
    if (child) killTree(child);
    await child;
    for (const release of Object.values(locks)) release?.();
  }

  const ports = await ensure().catch((error: unknown) => stopAndUnlock().then(() => Promise.reject(error)));
  const kept = keepRunning(ports)
    .catch((error: unknown) => failure.abort(error))
    .finally(stopAndUnlock);
  function close(): Promise<void> {
    closing.abort();
    if (child) killTree(child);
    return kept;
  }
  return { ...addresses(ports), owned: child !== undefined, failed: failure.signal, close };
}
