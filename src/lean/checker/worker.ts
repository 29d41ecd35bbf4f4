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

/** The growth in bytes that stops a check, and the growth or count of edits after which a process is replaced. */
const LIMITS = { memoryCap: 4 * 2 ** 30, recycleGrowth: 2 * 2 ** 30, recycleEdits: 5000 };
const QUIET_MS = 40;
/** About what a new process would cost. */
const GRACE_SECONDS = 1;

export type Limits = typeof LIMITS;
export type Elaborated = { kind: 'done'; value: LeanDiagnostic[] } | Unchecked;

/** One file worker of Lean's language server, under limits. */
export class Worker {
  private readonly document: Document;
  /** As of the end of the last check. */
  cpuSeconds = 0;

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
    return new Worker(new LeanProcess(command), delay, limits);
  }

  get alive(): boolean {
    return this.process.alive;
  }

  get worn(): boolean {
    return this.document.edits > this.limits.recycleEdits || this.process.growth > this.limits.recycleGrowth;
  }

  /** Replaces everything from `from` on, and waits for all of the document's messages. */
  async elaborate(from: Position, text: string, cpuSeconds: number, signal?: AbortSignal): Promise<Elaborated> {
    const first = this.document.edits === 0;
    const work = this.document.replace(from, text);
    const result = await this.process.within(work, { cpuSeconds, memoryGrowth: this.limits.memoryCap }, signal);
    if (first) await this.process.markLoaded();
    await this.takeReading();
    return result;
  }

  /** Brings `cpuSeconds` up to date. */
  async takeReading(): Promise<void> {
    this.cpuSeconds = (await this.process.usage()).cpuSeconds;
  }

  /** Cancels the work from `from` on. Native code does not hear that, so a process that stays busy is ended. */
  async interrupt(from: Position): Promise<void> {
    const end = this.cpuSeconds + GRACE_SECONDS;
    const stopped = await this.elaborate(from, '', GRACE_SECONDS);
    while (stopped.kind === 'done' && this.cpuSeconds < end) {
      const before = this.cpuSeconds;
      await sleep(QUIET_MS);
      await this.takeReading();
      if (this.cpuSeconds === before) return;
    }
    await this.close();
  }

  async close(): Promise<void> {
    this.document.dispose();
    await this.process.close();
  }
}
