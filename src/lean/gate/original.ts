import type { LeanFile } from '../../core/goal/workpiece.js';
import type { CommandSyntax } from './command.js';
import type { AuditProcess } from './auditProcess.js';
import { ReplayCache, type Auditor } from './replay.js';
import { hazardsOf } from './hazards.js';
import { executableParts } from './screen.js';
import { tokensOf } from './syntax.js';
import { errorsOf, CompiledText, type CommandSnapshot } from './compiledText.js';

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

/** The file with its holes. Its snapshots are kept between jobs, and after an edit only later commands are redone. */
export class Original extends CompiledText {
  readonly replayCache = new ReplayCache();
  /** It is untrusted, and holds text that may have run code in the compiler. */
  ranCode = false;

  /** `auditor` starts the auditor for this file's imports on its first call. */
  constructor(
    compiler: AuditProcess,
    file: LeanFile,
    readonly auditor: () => Promise<Auditor>,
  ) {
    super(compiler, file);
  }

  async open(file: LeanFile): Promise<void> {
    if (file.text !== this.file.text) this.truncate(this.countUnaffected(commonPrefix(file.text, this.file.text)));
    // Equal texts are kept as one string, so that comparing them takes no time.
    this.file = file.text === this.file.text ? { ...file, text: this.file.text } : file;
    if (this.snaps.length > 0) return;
    const header = await this.parseHeader();
    const failed = errorsOf(header).length > 0;
    this.compiler.keep(this.push({ ...header, last: failed }).state);
    this.compiler.reusable &&= !failed;
    if (!this.compiler.isLoaded) await this.compiler.markLoaded();
  }

  /** The snapshot at an index, unless the file ends before it. */
  async snapshot(index: number): Promise<CommandSnapshot | undefined> {
    while (this.snaps.length <= index && !this.snaps.at(-1)!.last) {
      const before = this.snaps.at(-1)!;
      const parsed = await this.parseNext(before, before.to);
      const { command } = parsed;
      this.ranCode ||=
        this.file.untrusted &&
        (executableParts(command).length > 0 || hazardsOf(command.syntax).some((one) => one.runs));
      this.compiler.keep((await this.elaborate(parsed)).state);
    }
    return this.snaps[index];
  }

  /** The snapshot that reads the text at an offset, or the last one. */
  async snapshotAt(offset: number): Promise<CommandSnapshot> {
    while (this.snaps.at(-1)!.to.offset <= offset && (await this.snapshot(this.snaps.length)));
    return this.snaps[Math.min(this.countBefore(offset), this.snaps.length - 1)]!;
  }

  /** Builds the indexes that a command needs. With a large library, that takes longer than a reply may. */
  async buildIndexes({ syntax }: CommandSyntax): Promise<void> {
    const header = this.snaps[0]!;
    const tokens = tokensOf(syntax);
    for (const [tactic, users] of Object.entries(INDEXES)) {
      if (this.compiler.indexes.has(tactic) || !tokens.some(([text]) => users.test(text))) continue;
      const text = `${header.text.slice(0, header.to.offset)}\nexample (a b : Nat) : a * b = b * a := by ${tactic}\n`;
      const search = new CompiledText(this.compiler, { ...this.file, text });
      await search.elaborate(await search.parseNext(header, header.to));
      await this.compiler.markLoaded();
      this.compiler.indexes.add(tactic);
    }
  }

  /** How many snapshots are sure to read the same, whatever is written from an offset on. */
  countUnaffected(offset: number): number {
    const beforeEnd = this.snaps.findLastIndex((snap) => !snap.last) + 1;
    return Math.max(0, Math.min(this.countBefore(offset), beforeEnd) - LOOKAHEAD);
  }

  truncate(count: number): void {
    for (const snap of this.snaps.splice(count)) {
      this.compiler.drop(snap.state);
      if (!snap.forgotten) snap.constants.forEach(({ name }) => this.owners.delete(name));
    }
    this.replayCache.truncate(count);
  }

  private countBefore(offset: number): number {
    return this.snaps.findLastIndex((snap) => snap.to.offset <= offset) + 1;
  }
}
