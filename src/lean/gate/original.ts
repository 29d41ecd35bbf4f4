import type { LeanFile } from '../../core/goal/workpiece.js';
import type { Command } from './command.js';
import type { AuditProcess } from './channel.js';
import { Ledger, type Auditor } from './replay.js';
import { hazardsOf } from './hazards.js';
import { activeParts } from './screen.js';
import { tokensOf } from './syntax.js';
import { errorsOf, Version, type Step } from './version.js';

/** How many commands before a change the parser may read differently, as Lean's own editor support assumes. */
const LOOKAHEAD = 2;

/** The search tactics that index all the imports on first use, each with the tactics that share its index. */
const INDEXES = { 'exact?': /^(?:exact\?%?|apply\?|try\?|hint|observe\??)$/, 'rw?': /^rw\?$/ };

export function commonPrefix(a: string, b: string): number {
  let length = 0;
  for (let stride = 4096; stride >= 1; stride >>= 3) {
    const fits = (end: number): boolean => end <= a.length && a.slice(length, end) === b.slice(length, end);
    while (fits(length + stride)) length += stride;
  }
  return length;
}

/** A file as it stands. Its states outlast a job, and an edit costs only the commands from there on. */
export class Original extends Version {
  readonly ledger = new Ledger();
  /** It is untrusted, and holds text that may have run code in the compiler. */
  ranCode = false;

  /** `auditor` starts the auditor for this file's imports on its first call. */
  constructor(compiler: AuditProcess, file: LeanFile, readonly auditor: () => Promise<Auditor>) {
    super(compiler, file);
  }

  async open(file: LeanFile): Promise<void> {
    if (file.text !== this.file.text) this.truncate(this.unaffected(commonPrefix(file.text, this.file.text)));
    this.file = file.text === this.file.text ? { ...file, text: this.file.text } : file;
    if (this.steps.length > 0) return;
    const { modules, ...header } = await this.readHeader();
    const failed = errorsOf(header).length > 0;
    this.compiler.keep(this.push({ ...header, last: failed }).state);
    this.compiler.reusable &&= !failed;
    if (this.compiler.modules) return;
    this.compiler.modules = modules;
    await this.compiler.markLoaded();
  }

  /** The step at an index, unless the file ends before it. */
  async step(index: number): Promise<Step | undefined> {
    while (this.steps.length <= index && !this.steps.at(-1)!.last) {
      const before = this.steps.at(-1)!;
      const read = await this.readNext(before, before.to);
      const { command } = read;
      this.ranCode ||=
        this.file.untrusted && (activeParts(command).length > 0 || hazardsOf(command.syntax).some((one) => one.runs));
      this.compiler.keep((await this.elaborate(read)).state);
    }
    return this.steps[index];
  }

  /** The step that reads the text at an offset, or the last one. */
  async stepAt(offset: number): Promise<Step> {
    while (this.steps.at(-1)!.to.offset <= offset && (await this.step(this.steps.length)));
    return this.steps[Math.min(this.countBefore(offset), this.steps.length - 1)]!;
  }

  /** Builds the indexes that a command needs. With a large library, that takes longer than a reply may. */
  async buildIndexes({ syntax }: Command): Promise<void> {
    const header = this.steps[0]!;
    const tokens = tokensOf(syntax);
    for (const [tactic, users] of Object.entries(INDEXES)) {
      if (this.compiler.indexes.has(tactic) || !tokens.some(([text]) => users.test(text))) continue;
      const text = `${header.text.slice(0, header.to.offset)}\nexample (a b : Nat) : a * b = b * a := by ${tactic}\n`;
      const search = new Version(this.compiler, { ...this.file, text });
      await search.elaborate(
        await search.readNext(header, header.to)
      );
      await this.compiler.markLoaded();
      this.compiler.indexes.add(tactic);
    }
  }

  /** How many steps are sure to read the same, whatever is written from an offset on. */
  unaffected(offset: number): number {
    return Math.max(
      0,
      Math.min(this.countBefore(offset), this.steps.findLastIndex((step) => !step.last) + 1) - LOOKAHEAD,
    );
  }

  truncate(count: number): void {
    for (const step of this.steps.splice(count)) {
      this.compiler.drop(step.state);
      if (!step.forgotten) step.constants.forEach(({ name }) => this.owners.delete(name));
    }
    this.ledger.truncate(count);
  }

  private countBefore(offset: number): number {
    return this.steps.findLastIndex((step) => step.to.offset <= offset) + 1;
  }
}
