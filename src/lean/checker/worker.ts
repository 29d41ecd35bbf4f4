import { setTimeout as sleep } from 'node:timers/promises';
import type { Position } from 'vscode-languageserver-types';
import type { Unchecked } from '../../core/goal/proof.js';
import type { LeanFile } from '../../core/goal/workpiece.js';
import type { Command } from '../../tools/tether.js';
import type { Tools } from '../../tools/tools.js';
import { leanCommand, leanFlags } from '../launch.js';
import { LeanProcess } from '../process.js';
import { Document, reportDelayFor, START, type LeanDiagnostic } from './document.js';

const FLAGS = [
  '--worker',
  // Cancelled work holds a thread until it notices.
  '--threads=6',
  // On one thread, a finished check leaves no work behind to be charged to the next.
  '-Dweak.Elab.async=false',
  // Every message above an edit is sent again with each check.
  '-Dweak.warn.sorry=false',
];

/** The growth in bytes that stops a check, and the growth after which a process is replaced between checks. */
const LIMITS = { memoryCap: 4 * 2 ** 30, recycleGrowth: 2 ** 30 };
/** A process that uses no CPU for this long has stopped its work. On a busy machine it is watched for longer. */
const QUIET_MS = { least: 40, most: 1000 };
const LEAST_GRACE_SECONDS = 1;
const LOAD_SECONDS = 1800;

export type Limits = typeof LIMITS;
export type Elaborated = { kind: 'done'; value: LeanDiagnostic[] } | Unchecked;

/** One file worker of Lean's language server, under limits. */
export class FileWorker extends LeanProcess {
  /** The text before the candidates, as it was last elaborated. */
  prefix: string | undefined;
  private readonly indexes = new Set<string>();
  private readonly document: Document;
  /** The CPU time that went on imports and indexes, which a new process would spend again. */
  private startSeconds = 0;
  /** Seconds on the clock for each second of CPU time, in the last request. */
  private slowdown = 1;

  private constructor(
    command: Command,
    tools: Tools,
    reportDelay: number,
    private readonly limits: Limits,
  ) {
    super(command, 'checker', tools.debug);
    this.document = new Document(this.child.stdout, this.child.stdin, reportDelay);
  }

  static async start(tools: Tools, file: LeanFile, limits = LIMITS): Promise<FileWorker> {
    const delay = reportDelayFor(file.text);
    const args = [...leanFlags(file), ...FLAGS, `-Dserver.reportDelayMs=${delay}`];
    const command = await leanCommand(tools, file, `${file.toolchain.prefix}/bin/lean`, args);
    // Code under test may index out of range, and a backtrace takes far longer than the test.
    command.env.LEAN_BACKTRACE = '0';
    return new FileWorker(command, tools, delay, limits);
  }

  get usable(): boolean {
    return this.alive && this.growth <= this.limits.recycleGrowth;
  }

  /** Elaborates the user's own text. Lean reuses every command that has not changed. */
  async load(prefix: string, signal?: AbortSignal): Promise<Elaborated> {
    const result = await this.elaborate(START, prefix, LOAD_SECONDS, signal);
    if (this.prefix === undefined) {
      this.startSeconds = this.cpuSeconds;
      await this.markLoaded();
    }
    this.prefix = prefix;
    return result;
  }

  /** Elaborates a command that makes Lean build an index, unless this process has already. */
  async buildIndex(from: Position, text: string, signal?: AbortSignal): Promise<void> {
    if (this.indexes.has(text)) return;
    const before = this.cpuSeconds;
    const result = await this.elaborate(from, text, LOAD_SECONDS, signal);
    if (result.kind !== 'done') return this.close(result.reason);
    this.indexes.add(text);
    this.startSeconds += this.cpuSeconds - before;
    await this.markLoaded();
  }

  /** Replaces everything from `from` on, and waits for all of the document's messages. */
  async elaborate(from: Position, text: string, cpuSeconds: number, signal?: AbortSignal): Promise<Elaborated> {
    const began = { ms: performance.now(), cpuSeconds: this.cpuSeconds };
    const work = this.document.replace(from, text);
    const result = await this.within(work, { cpuSeconds, memoryGrowth: this.limits.memoryCap }, signal);
    await this.measure();
    this.slowdown = (performance.now() - began.ms) / 1000 / Math.max(0.01, this.cpuSeconds - began.cpuSeconds);
    return result;
  }

  /**
   * Cancels the work from `from` on. Some tactics notice that late and native code never does, so a process that stays
   * busy is ended, once waiting for it has cost as much as replacing it will.
   */
  async interrupt(from: Position): Promise<void> {
    const grace = Math.max(LEAST_GRACE_SECONDS, this.startSeconds);
    const quietMs = Math.min(QUIET_MS.least * Math.max(1, this.slowdown), QUIET_MS.most);
    const end = this.cpuSeconds + grace;
    const stopped = await this.elaborate(from, '', grace);
    while (stopped.kind === 'done' && this.cpuSeconds < end && this.growth <= this.limits.memoryCap) {
      const before = this.cpuSeconds;
      await sleep(quietMs);
      await this.measure();
      if (this.cpuSeconds === before) return;
    }
    await this.close('it did not stop a check that was cancelled');
  }

  override async close(reason: string): Promise<void> {
    this.document.dispose();
    await super.close(reason);
  }
}
