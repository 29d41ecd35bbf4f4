import { setTimeout as sleep } from 'node:timers/promises';
import pidtree from 'pidtree';
import pidusage from 'pidusage';
import type { Unchecked } from '../core/proof.js';
import { killTree, tether, type Command, type Tethered } from '../tools/tether.js';

export interface Usage {
  cpuSeconds: number;
  /** Resident bytes, which include the imports that processes share. */
  memory: number;
}

export interface Limits {
  /** Deadlines are in CPU time, so that a busy machine changes no verdict. */
  cpuSeconds: number;
  /** How much the process may grow over what it held when it had loaded its imports. */
  memoryGrowth: number;
}

const POLL_MS = 100;
/** A process that waits on something uses no CPU, and is stopped by the clock. */
const STALL_MS = 60_000;

/** A long-lived Lean program whose CPU time and memory are watched. */
export class LeanProcess {
  readonly child: Tethered;
  private pids: number[] | undefined;
  private stderr = '';
  private loaded: number | undefined;
  private killed = false;
  private last: Usage = { cpuSeconds: 0, memory: 0 };

  constructor(command: Command) {
    this.child = tether(command, { buffer: false });
    this.child.stderr.on('data', (chunk: Buffer) => (this.stderr = (this.stderr + chunk.toString()).slice(-2000)));
  }

  get alive(): boolean {
    return !this.killed && this.child.exitCode === null && this.child.signalCode === null;
  }

  /** Bytes gained since `markLoaded`, as last seen. */
  get growth(): number {
    return this.loaded === undefined ? 0 : this.last.memory - this.loaded;
  }

  /** Call once the imports are in. Memory is capped from here on. */
  async markLoaded(): Promise<void> {
    this.pids = undefined;
    this.loaded = (await this.usage()).memory;
  }

  /** The totals so far; for a process that has ended, the last ones seen. */
  async usage(): Promise<Usage> {
    try {
      // In the sandbox, Lean is a descendant of the process that we started.
      const pids = this.pids ?? (await pidtree(this.child.pid!, { root: true }));
      if (this.loaded !== undefined) this.pids = pids;
      const all = Object.values(await pidusage(pids));
      this.last = {
        cpuSeconds: all.reduce((sum, one) => sum + one.ctime / 1000, 0),
        memory: all.reduce((sum, one) => sum + one.memory, 0),
      };
    } catch {
      this.pids = undefined;
    }
    return this.last;
  }

  /** Waits for `work`, or says why it will not come. The caller then interrupts the process or closes it. */
  async within<T>(
    work: Promise<T>,
    limits: Limits,
    signal?: AbortSignal,
  ): Promise<{ kind: 'done'; value: T } | Unchecked> {
    const stop = new AbortController();
    // A request to a dead process fails before its exit is seen.
    const done = work.then(
      (value) => ({ kind: 'done' as const, value }),
      (error: unknown) => this.crashed(String(error)),
    );
    const ended = new Promise<Unchecked>((resolve) => {
      const onExit = (): void => resolve(this.crashed('it ended'));
      if (!this.alive) onExit();
      this.child.once('close', onExit);
      stop.signal.addEventListener('abort', () => this.child.off('close', onExit));
    });
    try {
      return await Promise.race([
        done,
        ended,
        this.watch(limits, AbortSignal.any([stop.signal, ...(signal ? [signal] : [])])),
      ]);
    } finally {
      stop.abort();
    }
  }

  async close(): Promise<void> {
    this.killed = true;
    killTree(this.child);
    this.child.stdout.resume();
    await this.child;
  }

  private crashed(how: string): Unchecked {
    const status = this.child.signalCode ?? this.child.exitCode;
    return { kind: 'unchecked', cause: 'crash', reason: `Lean stopped (${status ?? how}). ${this.stderr}`.trim() };
  }

  private async watch(limits: Limits, signal: AbortSignal): Promise<Unchecked> {
    const start = this.last.cpuSeconds;
    let progress = { cpuSeconds: start, polls: 0 };
    for (;;) {
      await sleep(POLL_MS, undefined, { signal });
      const { cpuSeconds } = await this.usage();
      progress =
        cpuSeconds > progress.cpuSeconds + 0.5 ? { cpuSeconds, polls: 0 } : { ...progress, polls: progress.polls + 1 };
      if (this.growth > limits.memoryGrowth) {
        const reason = `Lean grew by more than ${Math.round(limits.memoryGrowth / 2 ** 20)} MiB.`;
        return { kind: 'unchecked', cause: 'memory', reason };
      }
      if (cpuSeconds - start > limits.cpuSeconds) {
        return {
          kind: 'unchecked',
          cause: 'deadline',
          reason: `Lean did not finish in ${limits.cpuSeconds} s of CPU time.`,
        };
      }
      if (progress.polls * POLL_MS > STALL_MS) return this.crashed('it made no progress');
    }
  }
}
