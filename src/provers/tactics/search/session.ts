import type { Diagnostic } from '../../../core/goal/declaration.js';
import type { Workpiece } from '../../../core/goal/workpiece.js';
import type { Check, Session } from '../../../lean/checker/index.js';
import { settingKey } from '../../../lean/launch.js';
import { digest, type Answer, type Caches, type Progress } from './memory.js';

/** Our own work on a check, in seconds. It also makes sure that every budget runs out. */
const OVERHEAD = 0.003;

/** One call's use of Lean: the session, what has been spent in it, and what is remembered. */
export class SearchSession {
  spent = 0;
  /** Stands for everything that Lean's answers depend on. */
  readonly context: string;

  constructor(
    readonly piece: Workpiece,
    /** Where the session's prefix ends. */
    readonly offset: number,
    readonly checker: Session,
    public budget: number,
    readonly progress: Progress,
    readonly caches: Caches,
    private readonly onBug: (error: Error) => void,
  ) {
    this.context = digest(settingKey(piece.file), piece.file.text.slice(0, piece.target.span.end));
  }

  get left(): number {
    return this.budget - this.spent;
  }

  async check(tail: string, seconds: number): Promise<Check> {
    const result = await this.checker.check(tail, seconds);
    this.spent += result.spent + OVERHEAD;
    return result;
  }

  /** Charges for the part of some work that comes before it first waits. */
  charged<T>(work: () => T): T {
    const before = process.cpuUsage();
    try {
      return work();
    } finally {
      this.spent += process.cpuUsage(before).user / 1e6;
    }
  }

  /** A bug in one method is reported, and gives nothing. The other methods may still prove the goal. */
  async reportingBugs<T>(work: () => T | Promise<T>): Promise<T | undefined> {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof TypeError || error instanceof RangeError)) throw error;
      this.onBug(error);
      return undefined;
    }
  }

  /** Lean's messages on some text, asked for once. There are none if it runs out of time. */
  async ask(tail: string, seconds = 2, context = this.context): Promise<Diagnostic[]> {
    return (await this.answer(tail, seconds, context)).diagnostics;
  }

  async answer(tail: string, seconds: number, context = this.context): Promise<Answer> {
    const key = digest(context, tail);
    const known = this.caches.answers.get(key);
    if (known) return known;
    const result = await this.check(tail, seconds);
    const answer = { diagnostics: result.kind === 'done' ? result.diagnostics : [], seconds: result.spent };
    this.caches.answers.set(key, answer);
    return answer;
  }
}

export function messagesOf(diagnostics: Diagnostic[], severity: Diagnostic['severity']): string[] {
  return diagnostics.filter((found) => found.severity === severity).map(({ message }) => message);
}
