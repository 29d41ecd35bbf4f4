import { basename, dirname, join } from 'node:path';
import getPort from 'get-port';
import { fileStamp, remembered } from '../files.js';
import { run } from '../run.js';
import { killTree, tether, type Tethered } from '../tether.js';
import { setAwakeTimeout } from '../timers.js';
import type { Tools } from '../tools.js';

export const LOOPBACK = '127.0.0.1';
const START_MS = 120_000;
const NO_NEWS = '--ui-disable-news-fetch';

/** Without the first three, each step of a workflow waits on a poll or a disk flush. The last stops it calling home. */
const TUNING = [
  ['--dynamic-config-value', 'history.transferProcessorMaxPollRPS=1000'],
  ['--sqlite-pragma', 'journal_mode=WAL'],
  ['--sqlite-pragma', 'synchronous=NORMAL'],
  ['--dynamic-config-value', 'frontend.enableServerVersionCheck=false'],
].flat();

export interface Ports {
  grpc: number;
  ui: number;
}

export interface Launch {
  tools: Tools;
  database: string;
  searchAttributes: string[];
}

export type Launched = { kind: 'ready'; child: Tethered } | { kind: 'failed'; output: string; killed: boolean };

/** The program reads profiles from its home folder, and writes its cluster's id there. */
function environment(database: string): Record<string, string> {
  return { HOME: dirname(database), PATH: '/usr/bin:/bin' };
}

/** The server picks free ports for its other services by itself. */
export async function freePorts(preferred?: Ports): Promise<Ports> {
  return {
    grpc: await getPort({ host: LOOPBACK, port: preferred?.grpc }),
    ui: await getPort({ host: LOOPBACK, port: preferred?.ui }),
  };
}

/** Versions whose Web UI fetches news have a flag against it, which the others refuse. */
async function newsFlags(tools: Tools, file: string, env: Record<string, string>): Promise<string[]> {
  // A program that cannot give its help cannot start either, and says why then.
  const help = await remembered(join(tools.cache, 'temporal-help'), [file, fileStamp(file)], () =>
    run({ file, args: ['server', 'start-dev', '--help'], env }),
  ).catch(() => '');
  return help.includes(NO_NEWS) ? [NO_NEWS] : [];
}

/** Ready is when our own process says so: whatever answers on the port may be another project's server. */
export async function launch({ tools, database, searchAttributes }: Launch, ports: Ports): Promise<Launched> {
  const file = await tools.temporal();
  const env = environment(database);
  const args = [
    ...['server', 'start-dev', '--ip', LOOPBACK, '--port', `${ports.grpc}`, '--ui-port', `${ports.ui}`],
    // The name goes into a URL unescaped, so it must not hold the project's path.
    ...['--db-filename', basename(database), '--log-level', 'error', ...TUNING, ...(await newsFlags(tools, file, env))],
    // These apply only to a new database.
    ...searchAttributes.flatMap((name) => ['--search-attribute', `${name}=Keyword`]),
  ];
  const child = tether({ file, args, cwd: env.HOME, env }, { buffer: false });
  let output = '';
  let late = false;
  const deadline = setAwakeTimeout(() => {
    late = true;
    killTree(child);
  }, START_MS);
  return new Promise<Launched>((resolve) => {
    const hear = (chunk: Buffer): void => {
      if (output.length < 10_000) output += chunk.toString();
    };
    child.stderr.on('data', hear);
    child.stdout.on('data', (chunk: Buffer) => {
      hear(chunk);
      if (chunk.includes(`:${ports.ui}`)) resolve({ kind: 'ready', child });
    });
    void child.then(({ isTerminated }) =>
      resolve({ kind: 'failed', output: output.trim() || 'it gave no reason', killed: isTerminated && !late }),
    );
  }).finally(() => clearTimeout(deadline));
}
