/** A long-lived process. */
export interface Warm {
  /** False once it has died, grown too large or served long enough. */
  readonly usable: boolean;
  close(): Promise<void>;
}

interface Idle<T> {
  key: string;
  process: T;
}

/** Keeps processes warm between uses, by what they have loaded, and never has more than `size` alive. */
export class Pool<T extends Warm> {
  /** Least recently used first. */
  private readonly idle: Idle<T>[] = [];
  private readonly busy = new Set<T>();
  private readonly waiting: (() => void)[] = [];
  private slotsTaken = 0;
  private closed = false;

  constructor(private readonly size: number) {}

  /** Lends a process for `key`, starting one if need be. `prefer` picks among several that are idle. */
  async use<R>(
    key: string,
    start: () => Promise<T>,
    work: (process: T) => Promise<R>,
    prefer: (process: T) => boolean = () => true,
  ): Promise<R> {
    if (this.slotsTaken < this.size) this.slotsTaken++;
    else await new Promise<void>((resolve) => this.waiting.push(resolve));
    let process: T | undefined;
    try {
      process = this.takeIdle(key, prefer) ?? (await this.startAnew(start));
      this.busy.add(process);
      if (this.closed) throw new Error('The pool of Lean processes is closed.');
      return await work(process);
    } finally {
      if (process) this.busy.delete(process);
      if (process?.usable && !this.closed) this.idle.push({ key, process });
      else await process?.close();
      const next = this.waiting.shift();
      if (next) next();
      else this.slotsTaken--;
    }
  }

  async close(): Promise<void> {
    this.closed = true;
    const all = [...this.idle.splice(0).map((entry) => entry.process), ...this.busy];
    await Promise.all(all.map((process) => process.close()));
  }

  private takeIdle(key: string, prefer: (process: T) => boolean): T | undefined {
    const fitting = this.idle.filter((entry) => entry.key === key && entry.process.usable);
    const chosen = fitting.findLast((entry) => prefer(entry.process)) ?? fitting[0];
    if (chosen) this.idle.splice(this.idle.indexOf(chosen), 1);
    return chosen?.process;
  }

  private async startAnew(start: () => Promise<T>): Promise<T> {
    const surplus = this.idle.splice(0, Math.max(0, this.idle.length + this.slotsTaken - this.size));
    await Promise.all(surplus.map((entry) => entry.process.close()));
    return start();
  }
}
