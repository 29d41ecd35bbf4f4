import { randomUUID } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { LeanFile } from '../../core/goal/workpiece.js';
import type { Tools } from '../../tools/tools.js';
import { leanCommand } from '../launch.js';
import type { Warm } from '../pool.js';
import { LeanProcess } from '../process.js';
import { Channel, type Budget, type StateId } from './channel.js';
import { Original } from './original.js';
import type { Name } from './wire.js';

const ALLOWED_AXIOMS = ['propext', 'Classical.choice', 'Quot.sound'];

/** For any one command of the user's own, or for loading imports. */
const OWN_SECONDS = 900;
const FILES_KEPT = 32;
const RECYCLE_GROWTH = 3 * 2 ** 30;
const JOBS_BETWEEN_SAMPLES = 64;

export interface Auditor {
  channel: Channel;
  /** Holds the imports and nothing else. */
  imports: StateId;
}

/** A compiler and an auditor for one set of imports, with the files that they have lately been through. */
export class GateProcesses implements Warm {
  /** Cancels the job in hand. */
  signal: AbortSignal | undefined;
  /** The imports did not load, or the compiler may have run a reply's code. */
  spoiled = false;
  /** The imports, as the compiler gave them before it elaborated anything. */
  modules: Name[] | undefined;
  /** The search tactics whose indexes the compiler has built. */
  readonly indexes = new Set<string>();
  private compiler: Channel | undefined;
  private auditing: Channel | undefined;
  private audit: Promise<Auditor> | undefined;
  private readonly originals = new LRUCache<string, Original>({ max: FILES_KEPT, dispose: (one) => one.truncate(0) });
  private jobs = 0;

  constructor(
    private readonly tools: Tools,
    private readonly program: string,
    private readonly setting: LeanFile,
  ) {}

  get usable(): boolean {
    return !this.spoiled && this.channels.every(({ process }) => process.alive && process.growth < RECYCLE_GROWTH);
  }

  get memory(): number {
    return this.channels.reduce((sum, { process }) => sum + process.last.memory, 0);
  }

  generous(): Budget {
    return { seconds: OWN_SECONDS, signal: this.signal };
  }

  knows(file: LeanFile): boolean {
    return this.originals.has(keyOf(file));
  }

  async original(file: LeanFile): Promise<Original> {
    const key = keyOf(file);
    const isForeign = (other: Original): boolean =>
      other.ranCode && (keyOf(other.file) !== key || other.file.text !== file.text);
    if (file.untrusted && [...this.originals.values()].some(isForeign)) await this.replaceCompiler();
    this.compiler ??= await this.launch('compiler', []);
    const original = this.originals.get(key) ?? new Original(this, this.compiler, file);
    this.originals.set(key, original);
    await original.open(file);
    return original;
  }

  auditor(): Promise<Auditor> {
    return (this.audit ??= this.startAuditor());
  }

  /** Frees all that the job's candidate declared. */
  async endJob(): Promise<void> {
    await this.audit?.catch(() => (this.spoiled = true));
    this.channels.forEach((channel) => channel.sweep());
    if (++this.jobs % JOBS_BETWEEN_SAMPLES === 0) await Promise.all(this.channels.map((one) => one.process.usage()));
  }

  async close(reason: string): Promise<void> {
    this.spoiled = true;
    await Promise.all(this.channels.map((channel) => channel.process.close(reason)));
  }

  private get channels(): Channel[] {
    return [this.compiler, this.auditing].filter((channel) => channel !== undefined);
  }

  private async replaceCompiler(): Promise<void> {
    this.originals.clear();
    await this.compiler?.process.close('it may have run another file’s code');
    this.compiler = undefined;
    this.modules = undefined;
    this.indexes.clear();
  }

  private async startAuditor(): Promise<Auditor> {
    const channel = (this.auditing = await this.launch('auditor', ALLOWED_AXIOMS));
    const imports = channel.newState();
    channel.keep(imports);
    await channel.ask('import', { modules: this.modules, into: imports }, this.generous());
    await channel.process.markLoaded();
    return { channel, imports };
  }

  private async launch(role: string, more: string[]): Promise<Channel> {
    const marker = randomUUID();
    const args = [role, this.setting.toolchain.prefix, marker, ...more];
    const command = await leanCommand(this.tools, this.setting, this.program, args, { readable: [this.program] });
    if (this.spoiled) throw new Error('The gate is closed.');
    return new Channel(new LeanProcess(command, role, this.tools.debug), marker);
  }
}

function keyOf(file: LeanFile): string {
  return `${file.module}\n${file.path}`;
}
