import pLimit, { type LimitFunction } from 'p-limit';
import { machineMemory } from './memory.js';

/** A long-lived process. */
export interface Warm {
  /** False once it has died or grown too large. */
  readonly usable: boolean;
  /** The bytes that it holds of its own, as last seen. */
  readonly memory: number;
  close(reason: string): Promise<void>;
}

interface Idle<T> {
  key: string;
  process: T;
}

/** With a model, this many goals are in flight for each job, and each may have other imports. */
const KEPT_PER_SLOT = 4;

/**
 * Keeps processes warm between uses, by what they have loaded. At most `size` are at work at once. More are kept
 * alive while they fit in `memory` bytes, so that goals with different imports do not evict each other's processes.
 */
export class Pool<T extends Warm> {
  /** Least recently used first. */
  private readonly idle: Idle<T>[] = [];
  private readonly busy = new Set<T>();
  private readonly limit: LimitFunction;
  private closed = false;

  constructor(
    private readonly size: number,
    private readonly memory = machineMemory() / 4,
  ) {
    this.limit = pLimit(size);
  }

  /** Lends a process for `key`, starting one if need be. `prefer` picks among several that are idle. */
  use<R>(
    key: string,
    start: () => Promise<T>,
    work: (process: T) => Promise<R>,
    prefer: (process: T) => boolean = () => true,
  ): Promise<R> {
    return this.limit(async () => {
      const process = this.takeIdle(key, prefer) ?? (await this.startAnew(start));
      this.busy.add(process);
      try {
        if (this.closed) throw new Error('The pool of Lean processes is closed.');
        return await work(process);
      } finally {
        this.busy.delete(process);
        if (process.usable && !this.closed) this.idle.push({ key, process });
        else await process.close('it cannot be used again');
      }
    });
  }

  async close(): Promise<void> {
    this.closed = true;
    const all = [...this.idle.splice(0).map((entry) => entry.process), ...this.busy];
    await Promise.all(all.map((process) => process.close('the work is over')));
  }

  private takeIdle(key: string, prefer: (process: T) => boolean): T | undefined {
    const fitting = this.idle.filter((entry) => entry.key === key && entry.process.usable);
    const chosen = fitting.findLast((entry) => prefer(entry.process)) ?? fitting[0];
    if (chosen) this.idle.splice(this.idle.indexOf(chosen), 1);
    return chosen?.process;
  }

  private async startAnew(start: () => Promise<T>): Promise<T> {
    const evicted: T[] = [];
    while (this.isOverfull()) evicted.push(this.idle.shift()!.process);
    await Promise.all(evicted.map((process) => process.close('the pool needs its place')));
    return start();
  }

  private isOverfull(): boolean {
    const count = this.idle.length + this.limit.activeCount;
    const held = [...this.idle.map((entry) => entry.process), ...this.busy].reduce((sum, one) => sum + one.memory, 0);
    return count > this.size * (held > this.memory ? 1 : KEPT_PER_SLOT);
  }
}
