import type { Diagnostic } from '../../core/goal/declaration.js';
import { InfrastructureError, messageOf } from '../../core/errors.js';
import { parseHeader, printName, type Header } from '../../core/leanText/header.js';
import type { Unchecked } from '../../core/goal/proof.js';
import { columnAt, lineBreaks } from '../../core/leanText/text.js';
import type { LeanFile } from '../../core/goal/workpiece.js';
import type { Tools } from '../../tools/tools.js';
import type { Warm } from '../pool.js';
import type { Message } from '../gate/wire.js';
import { FileWorker, type Limits } from './worker.js';

/** `spent` is in CPU seconds. `unchecked` is the candidate's own fault, since a crash has been tried twice. */
export type Check = { spent: number } & ({ kind: 'done'; diagnostics: Diagnostic[] } | Unchecked);

/** The start of a file, elaborated, after which candidates are tried one at a time. */
export interface Session {
  /** That start as Lean has it, which the plugin's line numbers refer to. */
  document: string;
  /** Elaborates `tail` in place of the rest of the file. Only its own messages are given, placed in the whole text. */
  check(tail: string, cpuSeconds: number): Promise<Check>;
  /** Elaborates `tail` once in each process, outside any budget, so that a tactic builds its index beforehand. */
  preload(tail: string): Promise<void>;
}

/** Lean keeps its imports only while the header stays exactly as it is, so every file's is written one way. */
function headerLine({ module, prelude, imports }: Header): string {
  const flags = (set: Record<string, boolean>): string[] => Object.keys(set).filter((word) => set[word]);
  const lines = imports.flatMap(({ name, all, ...before }) => [
    ...flags({ ...before, import: true, all }),
    printName(name),
  ]);
  return [...flags({ module, prelude }), ...lines].join(' ');
}

/** Turns positions in `document + tail` into positions in `prefix + tail`. */
function diagnosticsMapper(prefix: string, document: string): (tail: string, found: Message[]) => Diagnostic[] {
  const lines = lineBreaks(prefix) - lineBreaks(document);
  const skipped = Buffer.byteLength(document);
  return (tail, found) => {
    const [bytes, text] = [Buffer.from(tail), prefix + tail];
    const offset = (byte: number): number => prefix.length + bytes.toString('utf8', 0, byte - skipped).length;
    return found.map(({ severity, line, message, start, end }) => {
      const span = { start: offset(start), end: offset(end) };
      return { severity, line: line + lines, column: columnAt(text, span.start), message, span };
    });
  };
}

/** A place in the pool. It outlasts its worker, so that a search goes on when a candidate has killed Lean. */
export class CheckerSlot implements Warm {
  usable = true;
  /** The file whose start it holds. */
  path: string | undefined;
  private worker: FileWorker | undefined;

  constructor(
    private readonly tools: Tools,
    private readonly program: string,
    private readonly limits?: Limits,
  ) {}

  get memory(): number {
    return this.worker?.alive ? this.worker.memory : 0;
  }

  /** Nothing starts before the first check. */
  session(file: LeanFile, upTo: number, signal?: AbortSignal): Session {
    const header = parseHeader(file.text);
    const prefix = file.text.slice(0, upTo);
    const document = `${headerLine(header)}\n${prefix.slice(header.end)}`;
    const toDiagnostics = diagnosticsMapper(prefix, document);
    this.path = file.path;
    let checks = 0;

    const checkOnce = async (tail: string, cpuSeconds: number): Promise<Check> => {
      const worker = await this.ready(file, document, signal);
      // CPU time that the process used between sessions is charged to no goal.
      if (checks++ === 0) await worker.measure();
      const before = worker.cpuSeconds;
      const result = await worker.elaborate(tail, cpuSeconds, signal);
      if (result.kind === 'done') {
        return { kind: 'done', diagnostics: toDiagnostics(tail, result.value), spent: worker.cpuSeconds - before };
      }
      await (result.cause === 'deadline' ? worker.interrupt() : worker.close(result.reason));
      return { ...result, spent: worker.cpuSeconds - before };
    };
    const check = async (tail: string, cpuSeconds: number): Promise<Check> => {
      const result = await checkOnce(tail, cpuSeconds);
      // Only a candidate that also kills a fresh process is to blame.
      return result.kind === 'unchecked' && result.cause === 'crash' ? checkOnce(tail, cpuSeconds) : result;
    };
    const preload = async (tail: string): Promise<void> =>
      (await this.ready(file, document, signal)).buildIndex(tail, signal);
    const abandon = async (error: unknown): Promise<never> => {
      await this.worker?.close(messageOf(error));
      throw error;
    };
    return {
      document,
      check: (tail, cpuSeconds) => check(tail, cpuSeconds).catch(abandon),
      preload: (tail) => preload(tail).catch(abandon),
    };
  }

  async close(reason: string): Promise<void> {
    this.usable = false;
    await this.worker?.close(reason);
  }

  /** A live worker that has elaborated `document`. */
  private async ready(file: LeanFile, document: string, signal?: AbortSignal): Promise<FileWorker> {
    signal?.throwIfAborted();
    if (!this.worker?.usable) {
      await this.worker?.close(this.worker.alive ? 'it has grown too large' : 'it has ended');
      this.worker = await FileWorker.start(this.tools, this.program, file, this.limits);
    }
    if (!this.usable) throw new InfrastructureError('The checker is closed.');
    if (this.worker.prefix === document) return this.worker;
    const result = await this.worker.load(document, signal);
    const fault =
      result.kind === 'done' ? result.value.find(({ severity }) => severity === 'error')?.message : result.reason;
    if (fault !== undefined) throw new InfrastructureError(`Lean could not load ${file.path}: ${fault}`);
    return this.worker;
  }
}
