import { execa, type Options, type ResultPromise } from 'execa';

/**
 * Runs the command as the leader of a process group, beside a watcher that holds one end of a pipe to us. However we
 * end, `kill -9` included, the pipe closes and the watcher kills the group.
 */
const TETHER = '(read -r _ <&3; kill -s KILL -- -$$) <&- >&- 2>&- & exec "$@" 3<&-';

export interface Command {
  file: string;
  args: string[];
  cwd?: string;
  /** The whole environment. Nothing is inherited, so a key reaches only a process that is handed it. */
  env: Record<string, string | undefined>;
}

interface TetherOptions {
  /** Keep the output for the result, rather than leaving it to be read from the streams. */
  buffer?: boolean;
  /** Text for standard input, which is otherwise left open. */
  input?: string;
  signal?: AbortSignal;
}

export type Tethered = ResultPromise<{ reject: false; buffer: boolean; stdio: ['pipe', 'pipe', 'pipe', 'pipe'] }>;

/** Ends a tethered process and all that it started. */
export function killTree(child: Tethered): void {
  // Once the leader has been reaped its id may be reused, and the watcher has done the job.
  if (child.pid === undefined || child.exitCode !== null || child.signalCode !== null) return;
  try {
    process.kill(-child.pid, 'SIGKILL');
  } catch {
    // It had ended already.
  }
}

/** Starts a process that cannot outlive this one, and whose own children cannot outlive it. It never rejects. */
export function tether(command: Command, { buffer = true, input, signal }: TetherOptions = {}): Tethered {
  const options = {
    cwd: command.cwd,
    env: command.env,
    extendEnv: false,
    detached: true,
    reject: false,
    buffer,
    input,
    stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
  } satisfies Options;
  const child = execa('/bin/sh', ['-c', TETHER, 'sh', command.file, ...command.args], options) as Tethered;
  const kill = (): void => killTree(child);
  if (signal?.aborted) kill();
  signal?.addEventListener('abort', kill, { once: true });
  child.once('exit', () => {
    signal?.removeEventListener('abort', kill);
    child.stdio[3].destroy();
  });
  return child;
}
