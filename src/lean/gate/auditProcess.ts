import { createInterface } from 'node:readline';
import { messageOf } from '../../core/errors.js';
import { LeanProcess } from '../process.js';
import { Interrupted } from './errors.js';

/** CPU time, which the requests that share it use up. */
export interface CpuBudget {
  seconds: number;
}

/** The number under which the Lean program keeps a state. */
export type StateId = number;

/** Holds the signal that cancels the job in hand. */
export interface CurrentJob {
  signal: AbortSignal | undefined;
}

/** For work that is not a reply's: loading imports, or any one command of the user's own. */
export const defaultBudget = (): CpuBudget => ({ seconds: 900 });

const MEMORY_GROWTH = 6 * 2 ** 30;

/** The program in `audit/`, running as a compiler or as an auditor. It answers one request at a time. */
export class AuditProcess extends LeanProcess {
  /** False when its imports did not load, or it may have run a reply's code. */
  reusable = true;
  /** The search tactics whose indexes a compiler has built. */
  readonly indexes = new Set<string>();
  private answer: ((line: string) => void) | undefined;
  private states = 0;
  private readonly temporary = new Set<StateId>();
  private dropped: StateId[] = [];

  /** Lines that do not start with `marker` were printed by the code under elaboration. */
  constructor(
    marker: string,
    private readonly job: CurrentJob,
    ...launch: ConstructorParameters<typeof LeanProcess>
  ) {
    super(...launch);
    createInterface({ input: this.child.stdout }).on('line', (line) => {
      if (line.startsWith(marker)) this.answer?.(line.slice(marker.length));
    });
  }

  /** The number for a new state, which lasts until `dropTemporary` unless `keep` is called. */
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

  dropTemporary(): void {
    for (const state of this.temporary) this.drop(state);
    this.temporary.clear();
  }

  /** Throws `Interrupted`, or the signal's reason. The process is then ended, since it may still be at work. */
  async ask<T>(action: string, request: object, budget = defaultBudget()): Promise<T> {
    const reply = new Promise<string>((resolve) => (this.answer = resolve)).then(
      (line) => JSON.parse(line) as T & { failure?: string },
    );
    this.child.stdin.write(`${JSON.stringify({ do: action, drop: this.dropped.splice(0), ...request })}\n`);
    try {
      const limits = { cpuSeconds: budget.seconds, memoryGrowth: MEMORY_GROWTH };
      const result = await this.within(reply, limits, this.job.signal);
      if (result.kind !== 'done') throw new Interrupted(result);
      const reason = result.value.failure;
      if (reason !== undefined) throw new Interrupted({ kind: 'unchecked', cause: 'crash', reason });
      budget.seconds -= result.cpuSeconds;
      return result.value;
    } catch (error) {
      await this.close(messageOf(error));
      throw error;
    }
  }
}
