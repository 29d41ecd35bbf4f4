import { createInterface } from 'node:readline';
import { messageOf } from '../../core/errors.js';
import type { Unchecked } from '../../core/goal/proof.js';
import type { LeanProcess } from '../process.js';

/** Lean gave no answer. */
export class Interrupted extends Error {
  constructor(readonly verdict: Unchecked) {
    super(verdict.reason);
  }
}

/** CPU time, which the requests that share it use up. */
export interface Budget {
  seconds: number;
  signal: AbortSignal | undefined;
}

/** The number under which the Lean program keeps a state. */
export type StateId = number;

const MEMORY_GROWTH = 6 * 2 ** 30;

/** One role of the Lean program, which answers requests in turn. */
export class Channel {
  private answer: ((line: string) => void) | undefined;
  private states = 0;
  private readonly temporary = new Set<StateId>();
  private dropped: StateId[] = [];

  /** Lines that do not start with `marker` were printed by the code under elaboration. */
  constructor(
    readonly process: LeanProcess,
    marker: string,
  ) {
    createInterface({ input: this.process.child.stdout }).on('line', (line) => {
      if (line.startsWith(marker)) this.answer?.(line.slice(marker.length));
    });
  }

  /** A place for a state, which lasts until the next `sweep` unless it is kept. */
  newState(): StateId {
    this.temporary.add(++this.states);
    return this.states;
  }

  keep(state: StateId): void {
    this.temporary.delete(state);
  }

  drop(state: StateId): void {
    this.dropped.push(state);
  }

  sweep(): void {
    for (const state of this.temporary) this.drop(state);
    this.temporary.clear();
  }

  /** Throws `Interrupted`, or the signal's reason. The process is then ended, since it may still be at work. */
  async ask<T>(action: string, request: object, budget: Budget): Promise<T> {
    const reply = new Promise<string>((resolve) => (this.answer = resolve)).then(
      (line) => JSON.parse(line) as T & { failure?: string },
    );
    this.process.child.stdin.write(`${JSON.stringify({ do: action, drop: this.dropped.splice(0), ...request })}\n`);
    try {
      const limits = { cpuSeconds: budget.seconds, memoryGrowth: MEMORY_GROWTH };
      const result = await this.process.within(reply, limits, budget.signal);
      if (result.kind !== 'done') throw new Interrupted(result);
      const reason = result.value.failure;
      if (reason !== undefined) throw new Interrupted({ kind: 'unchecked', cause: 'crash', reason });
      budget.seconds -= result.cpuSeconds;
      return result.value;
    } catch (error) {
      await this.process.close(messageOf(error));
      throw error;
    }
  }
}
