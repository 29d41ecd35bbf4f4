import pidtree from 'pidtree';
import { messageOf } from '../core/errors.js';
import type { Unchecked } from '../core/goal/proof.js';
import { killTree, tether, type Command, type Tethered } from '../tools/tether.js';
import type { Tools } from '../tools/tools.js';
import { usageOf, type Usage } from '../tools/usage.js';
import { MEMORY_READING_MS, ownMemory } from './memory.js';

export interface Limits {
  /** Deadlines are in CPU time, so that a busy machine changes no verdict. */
  cpuSeconds: number;
  /** How much the process may grow over what it held when it had loaded its imports. */
  memoryGrowth: number;
}

export interface Done<T> {
  kind: 'done';
  value: T;
  /** As last sampled, so 0 for a quick request. */
  cpuSeconds: number;
}

interface Watch {
  /** The CPU time when the request began. */
  start: number | undefined;
  /** The CPU time when it was last seen to be at work. */
  progress: number;
  idlePolls: number;
}

const POLL_MS = 100;
/** A blocked process uses no CPU, and would never reach its deadline. It is given up after this long. */
const STALL_MS = 60_000;
/** Tells Lean from the sandbox that launches it: once started, Lean is larger than this, and the sandbox far smaller. */
const LEAST_LEAN_BYTES = 32 * 2 ** 20;

async function totalsOf(pids: number[]): Promise<Usage> {
  const all = await Promise.all(pids.map(usageOf));
  return {
    cpuSeconds: all.reduce((sum, one) => sum + one.cpuSeconds, 0),
    resident: all.reduce((sum, one) => sum + one.resident, 0),
  };
}

/** A long-lived Lean program whose CPU time and memory are watched. */
export class LeanProcess {
  readonly child: Tethered;
  private pids: number[];
  private stderr = '';
  private loadedMemory: number | undefined;
  private killed = false;
  /** Why the last call of `measure` got no figures. */
  private unmeasured: string | undefined;
  private memoryReadAt = -Infinity;
  /** As of the last call of `measure`. */
  cpuSeconds = 0;
  /** The bytes that it holds of its own, without the imports that it maps, as of the last call of `measure`. */
  memory = 0;

  /** `role` names it in the log. */
  constructor(
    command: Command,
    private readonly role: string,
    private readonly debug: Tools['debug'],
  ) {
    this.child = tether(command, { buffer: false });
    this.pids = [this.child.pid!];
    this.child.stderr.on('data', (chunk: Buffer) => (this.stderr = (this.stderr + chunk.toString()).slice(-2000)));
    debug('Lean started', { role, leanPid: this.child.pid });
  }

  get alive(): boolean {
    return !this.killed && this.child.exitCode === null && this.child.signalCode === null;
  }

  get isLoaded(): boolean {
    return this.loadedMemory !== undefined;
  }

  /** Bytes gained since `markLoaded`, as last seen. */
  get growth(): number {
    return this.memory - (this.loadedMemory ?? this.memory);
  }

  /** Call when the imports, or an index of them, have been loaded. Growth is counted, and capped, from then on. */
  async markLoaded(): Promise<void> {
    this.memoryReadAt = -Infinity;
    await this.measure();
    this.loadedMemory = this.memory;
  }

  /** Updates `cpuSeconds` and `memory`. A process that has ended keeps the last figures. */
  async measure(): Promise<void> {
    try {
      this.unmeasured = undefined;
      let totals = await totalsOf(this.pids);
      if (totals.resident < LEAST_LEAN_BYTES) {
        // In the sandbox, Lean is a descendant of the process that we started. Each look for it starts `ps`.
        this.pids = await pidtree(this.child.pid!, { root: true });
        totals = await totalsOf(this.pids);
      }
      this.cpuSeconds = Math.max(this.cpuSeconds, totals.cpuSeconds);
      if (performance.now() - this.memoryReadAt >= MEMORY_READING_MS) {
        this.memoryReadAt = performance.now();
        this.memory = await ownMemory(this.pids);
      }
    } catch (error) {
      // A process of the tree may have just ended. If the failure lasts, a request ends as stalled, and names it.
      this.unmeasured = messageOf(error);
      this.pids = [this.child.pid!];
    }
  }

  /** Waits for `work`, or says why it will not come. The caller then interrupts the process or closes it. */
  async within<T>(work: Promise<T>, limits: Limits, signal?: AbortSignal): Promise<Done<T> | Unchecked> {
    const watch: Watch = { start: undefined, progress: 0, idlePolls: 0 };
    const spent = (): number => this.cpuSeconds - (watch.start ?? this.cpuSeconds);
    let stopWatching = (): void => {};
    return new Promise<Done<T> | Unchecked>((resolve, reject) => {
      // A request to a dead process fails before its exit is seen.
      work.then(
        (value) => resolve({ kind: 'done', value, cpuSeconds: spent() }),
        (error: unknown) => resolve(this.crashed(String(error))),
      );
      const onExit = (): void => resolve(this.crashed('it ended'));
      const onAbort = (): void => reject(signal!.reason as Error);
      const timer = setInterval(() => void this.poll(watch, limits).then((over) => over && resolve(over)), POLL_MS);
      this.child.once('close', onExit);
      signal?.addEventListener('abort', onAbort);
      stopWatching = () => {
        clearInterval(timer);
        this.child.off('close', onExit);
        signal?.removeEventListener('abort', onAbort);
      };
      if (signal?.aborted) onAbort();
      if (!this.alive) onExit();
    }).finally(stopWatching);
  }

  async close(reason: string): Promise<void> {
    const { cpuSeconds, memory } = this;
    if (!this.killed)
      this.debug('Lean stopped', { role: this.role, leanPid: this.child.pid, reason, cpuSeconds, memory });
    this.killed = true;
    killTree(this.child);
    this.child.stdout.resume();
    await this.child;
  }

  private crashed(how: string): Unchecked {
    const status = this.child.signalCode ?? this.child.exitCode;
    return { kind: 'unchecked', cause: 'crash', reason: `Lean stopped (${status ?? how}). ${this.stderr}`.trim() };
  }

  private async poll(watch: Watch, limits: Limits): Promise<Unchecked | undefined> {
    const before = this.cpuSeconds;
    await this.measure();
    const { cpuSeconds } = this;
    // Earlier requests may have ended between two polls, and their CPU time must not be charged to this one.
    watch.start ??= Math.max(before, cpuSeconds - POLL_MS / 1000);
    if (cpuSeconds > watch.progress + 0.5) Object.assign(watch, { progress: cpuSeconds, idlePolls: 0 });
    if (this.growth > limits.memoryGrowth) {
      const reason = `Lean grew by more than ${Math.round(limits.memoryGrowth / 2 ** 20)} MiB.`;
      return { kind: 'unchecked', cause: 'memory', reason };
    }
    if (cpuSeconds - watch.start > limits.cpuSeconds) {
      const reason = `Lean did not finish in ${Number(limits.cpuSeconds.toFixed(1))} s of CPU time.`;
      return { kind: 'unchecked', cause: 'deadline', reason };
    }
    if (++watch.idlePolls * POLL_MS <= STALL_MS) return undefined;
    return this.crashed(this.unmeasured ? `its CPU time cannot be read: ${this.unmeasured}` : 'it made no progress');
  }
}
