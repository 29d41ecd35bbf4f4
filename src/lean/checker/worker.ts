import { setTimeout as sleep } from 'node:timers/promises';
import type { Position } from 'vscode-languageserver-types';
import type { Unchecked } from '../../core/goal/proof.js';
import type { LeanFile } from '../../core/goal/workpiece.js';
import type { Tools } from '../../tools/tools.js';
import { leanCommand, leanFlags } from '../launch.js';
import { LeanProcess } from '../process.js';
import { Document, reportDelayFor, type LeanDiagnostic } from './document.js';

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
export class Worker {
  private readonly document: Document;
  /** As of the end of the last check. */
  cpuSeconds = 0;
  /** The CPU time that went on imports and indexes, which a new process would spend again. */
  private startSeconds = 0;
  /** Seconds on the clock for each second of CPU time, in the last request. */
  private slowdown = 1;

  private constructor(
    private readonly process: LeanProcess,
    reportDelay: number,
    private readonly limits: Limits,
  ) {
    this.document = new Document(process.child.stdout, process.child.stdin, reportDelay);
  }

  static async start(tools: Tools, file: LeanFile, limits = LIMITS): Promise<Worker> {
    // Code under test may index out of range, and a backtrace takes far longer than the test.
    const leanEnv: Tools['leanEnv'] = (toolchain) => ({ ...tools.leanEnv(toolchain), LEAN_BACKTRACE: '0' });
    const delay = reportDelayFor(file.text);
    const command = await leanCommand({ ...tools, leanEnv }, file, `${file.toolchain.prefix}/bin/lean`, [
      ...leanFlags(file),
      ...FLAGS,
      `-Dserver.reportDelayMs=${delay}`,
    ]);
    return new Worker(new LeanProcess(command, 'checker', tools.debug), delay, limits);
  }

  get alive(): boolean {
    return this.process.alive;
  }

  get worn(): boolean {
    return this.process.growth > this.limits.recycleGrowth;
  }

  get memory(): number {
    return this.process.last.memory;
  }

  /** Elaborates the user's own text, or a command that builds an index. Imports and indexes do not count as growth. */
  async load(from: Position, text: string, isIndex: boolean, signal?: AbortSignal): Promise<Elaborated> {
    const lasts = isIndex || this.document.edits === 0;
    const before = this.cpuSeconds;
    const result = await this.elaborate(from, text, LOAD_SECONDS, signal);
    if (lasts) {
      this.startSeconds += this.cpuSeconds - before;
      await this.process.markLoaded();
    }
    return result;
  }

  /** Replaces everything from `from` on, and waits for all of the document's messages. */
  async elaborate(from: Position, text: string, cpuSeconds: number, signal?: AbortSignal): Promise<Elaborated> {
    const began = { ms: performance.now(), cpuSeconds: this.cpuSeconds };
    const work = this.document.replace(from, text);
    const result = await this.process.within(work, { cpuSeconds, memoryGrowth: this.limits.memoryCap }, signal);
    await this.takeReading();
    this.slowdown = (performance.now() - began.ms) / 1000 / Math.max(0.01, this.cpuSeconds - began.cpuSeconds);
    return result;
  }

  /** Brings `cpuSeconds` up to date. */
  async takeReading(): Promise<void> {
    this.cpuSeconds = (await this.process.usage()).cpuSeconds;
  }

  /**
   * Cancels the work from `from` on. Some tactics hear that late and native code never, so a process that stays busy
   * is ended, once waiting for it has cost as much as replacing it will.
   */
  async interrupt(from: Position): Promise<void> {
    const grace = Math.max(LEAST_GRACE_SECONDS, this.startSeconds);
    const quietMs = Math.min(QUIET_MS.least * Math.max(1, this.slowdown), QUIET_MS.most);
    const end = this.cpuSeconds + grace;
    const stopped = await this.elaborate(from, '', grace);
    while (stopped.kind === 'done' && this.cpuSeconds < end && this.process.growth <= this.limits.memoryCap) {
      const before = this.cpuSeconds;
      await sleep(quietMs);
      await this.takeReading();
      if (this.cpuSeconds === before) return;
    }
    await this.close('it did not stop a check that was cancelled');
  }

  async close(reason: string): Promise<void> {
    this.document.dispose();
    await this.process.close(reason);
  }
}
