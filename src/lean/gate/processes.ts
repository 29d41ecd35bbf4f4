import { randomUUID } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { LeanFile } from '../../core/goal/workpiece.js';
import type { Tools } from '../../tools/tools.js';
import { leanCommand } from '../launch.js';
import type { Warm } from '../pool.js';
import { AuditProcess, type CurrentJob } from './auditProcess.js';
import { Original } from './original.js';
import type { Auditor } from './replay.js';

const ALLOWED_AXIOMS = ['propext', 'Classical.choice', 'Quot.sound'];

const FILES_KEPT = 32;
const RECYCLE_GROWTH = 3 * 2 ** 30;
const JOBS_BETWEEN_SAMPLES = 64;

/** A compiler and an auditor for one set of imports, with the files that they have lately compiled. */
export class GateProcesses implements Warm, CurrentJob {
  signal: AbortSignal | undefined;
  private closed = false;
  private readonly running = new Map<'compiler' | 'auditor', AuditProcess>();
  private auditor: Promise<Auditor> | undefined;
  private readonly originals = new LRUCache<string, Original>({ max: FILES_KEPT, dispose: (one) => one.truncate(0) });
  private jobs = 0;

  /** `first` is any file with these imports and build settings. */
  constructor(
    private readonly tools: Tools,
    private readonly program: string,
    private readonly first: LeanFile,
  ) {}

  get usable(): boolean {
    return !this.closed && this.all.every((one) => one.reusable && one.alive && one.growth < RECYCLE_GROWTH);
  }

  get memory(): number {
    return this.all.reduce((sum, one) => sum + one.memory, 0);
  }

  hasCompiled(file: LeanFile): boolean {
    return this.originals.has(keyOf(file));
  }

  /** `willJudge` has the auditor load the imports at the same time as the compiler. */
  async original(file: LeanFile, willJudge = false): Promise<Original> {
    const key = keyOf(file);
    const ranOtherCode = (other: Original): boolean =>
      other.ranCode && (keyOf(other.file) !== key || other.file.text !== file.text);
    if (file.untrusted && [...this.originals.values()].some(ranOtherCode)) {
      this.originals.clear();
      await this.running.get('compiler')?.close('it may have run another file’s code');
      this.running.delete('compiler');
    }
    const compiler = this.running.get('compiler') ?? (await this.launch('compiler', []));
    const auditor = (): Promise<Auditor> => (this.auditor ??= this.startAuditor());
    // Its failure is met by the job that needs it, or by `endJob`.
    if (willJudge) auditor().catch(() => undefined);
    const original = this.originals.get(key) ?? new Original(compiler, file, auditor);
    this.originals.set(key, original);
    await original.open(file);
    return original;
  }

  /** Frees all that the job's candidate declared. */
  async endJob(): Promise<void> {
    await this.auditor?.catch(() => (this.closed = true));
    this.all.forEach((one) => one.dropTemporary());
    if (++this.jobs % JOBS_BETWEEN_SAMPLES === 0) await Promise.all(this.all.map((one) => one.measure()));
  }

  async close(reason: string): Promise<void> {
    this.closed = true;
    await Promise.all(this.all.map((one) => one.close(reason)));
  }

  private get all(): AuditProcess[] {
    return [...this.running.values()];
  }

  private async startAuditor(): Promise<Auditor> {
    const process = await this.launch('auditor', ALLOWED_AXIOMS);
    const imports = process.newState();
    process.keep(imports);
    await process.ask('import', { text: this.first.text, into: imports });
    await process.markLoaded();
    return { process, imports };
  }

  private async launch(role: 'compiler' | 'auditor', more: string[]): Promise<AuditProcess> {
    const marker = randomUUID();
    const args = [role, this.first.toolchain.prefix, marker, ...more];
    const command = await leanCommand(this.tools, this.first, this.program, args);
    if (this.closed) throw new Error('The gate is closed.');
    const process = new AuditProcess(marker, this, command, role, this.tools.debug);
    this.running.set(role, process);
    return process;
  }
}

function keyOf(file: LeanFile): string {
  return `${file.module}\n${file.path}`;
}
