import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { LOOPBACK, type Ports } from './devServer/launch.js';
import { start } from './devServer/start.js';
import type { Report } from './host.js';
import { tryLock, withLock } from './lock.js';
import type { Tools } from './tools.js';

export interface DevServer {
  address: string;
  uiUrl: string;
  /** Whether this call started it. An attached server ends with the command that did. */
  owned: boolean;
  /** Stops an owned server, and leaves an attached one running. */
  close(): Promise<void>;
}

interface DevServerOptions {
  stateDir: string;
  tools: Tools;
  /** Registered with the type Keyword. */
  searchAttributes: string[];
  report?: Report;
}

/**
 * A server is live exactly while its owner holds `owner`. Starting and attaching both happen under `door`, so whoever
 * finds `owner` held reads the ports of that owner, and never those of a dead one.
 */
function filesOf(stateDir: string): Record<'door' | 'owner' | 'ports' | 'database', string> {
  const folder = resolve(stateDir, 'temporal');
  return {
    door: join(folder, 'door.lock'),
    owner: join(folder, 'owner.lock'),
    ports: join(folder, 'ports.json'),
    database: join(folder, 'temporal.db'),
  };
}

function addresses({ grpc, ui }: Ports): Pick<DevServer, 'address' | 'uiUrl'> {
  return { address: `${LOOPBACK}:${grpc}`, uiUrl: `http://${LOOPBACK}:${ui}` };
}

async function attach(portsFile: string): Promise<DevServer> {
  const ports = JSON.parse(await readFile(portsFile, 'utf8')) as Ports;
  return { ...addresses(ports), owned: false, close: () => Promise.resolve() };
}

/** The project's live server, if it has one. Starts nothing. */
export async function findDevServer(stateDir: string): Promise<DevServer | undefined> {
  const files = filesOf(stateDir);
  if (!existsSync(files.door)) return undefined;
  return withLock(files.door, async () => {
    const release = tryLock(files.owner);
    release?.();
    return release ? undefined : attach(files.ports);
  });
}

/** Attaches to the project's server, or starts one that cannot outlive this process. */
export function openDevServer(options: DevServerOptions): Promise<DevServer> {
  const { stateDir, tools, searchAttributes, report = () => {} } = options;
  const files = filesOf(stateDir);
  return withLock(files.door, async () => {
    const release = tryLock(files.owner);
    if (!release) return attach(files.ports);
    let running;
    try {
      running = await start({ tools, database: files.database, searchAttributes }, report);
      await writeFile(files.ports, JSON.stringify(running.ports));
    } catch (error) {
      running?.stop();
      release();
      throw error;
    }
    const { ports, stop } = running;
    const ended = running.ended.finally(release);
    const close = (): Promise<void> => {
      stop();
      return ended;
    };
    return { ...addresses(ports), owned: true, close };
  });
}
