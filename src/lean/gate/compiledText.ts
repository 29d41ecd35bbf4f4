import { isDeepStrictEqual } from 'node:util';
import type { Diagnostic } from '../../core/goal/declaration.js';
import { lineBreaks, type Span } from '../../core/leanText/text.js';
import type { LeanFile } from '../../core/goal/workpiece.js';
import { defaultBudget, type AuditProcess, type CpuBudget, type StateId } from './auditProcess.js';
import { contains, isByProduct, readCommand, type CommandSyntax, type DeclSyntax } from './command.js';
import { Refusal } from './errors.js';
import type {
  Constant,
  Description,
  ElaborateReply,
  HoleSpan,
  Location,
  Message,
  Name,
  NewConstant,
  ParseReply,
} from './wire.js';

/** Lean counts bytes, and we count UTF-16 units. */
export interface Position {
  byte: number;
  offset: number;
  /** From 1. */
  line: number;
}

/** A command, or the header, that has been parsed. */
export interface ParsedCommand {
  command: CommandSyntax;
  state: StateId;
  /** The text that the state holds. */
  text: string;
  /** Where the parser began and ended, with the comments around the command. */
  from: Position;
  to: Position;
  /** Lean reads nothing after it. */
  last: boolean;
  diagnostics: Diagnostic[];
}

/** A command that has been elaborated, with the compiler's state after it. The header is the snapshot at index 0. */
export interface CommandSnapshot
  extends ParsedCommand, Pick<ElaborateReply, 'forgotten' | 'mentions' | 'defaults' | 'goals' | 'runs'> {
  index: number;
  /** The parser read it with no error. */
  isParsed: boolean;
  constants: Map<Name, NewConstant>;
  /** The CPU time that it took. */
  seconds: number;
  /** What the compiler has said about constants in this state, by action and name. */
  answers: Map<string, unknown>;
}

const START: Position = { byte: 0, offset: 0, line: 1 };

/** The offset of a byte. Bytes are counted from the command's start, so a long file costs no more than a short one. */
export function offsetOf({ text, from: near }: Pick<ParsedCommand, 'text' | 'from'>, byte: number): number {
  const from = byte < near.byte ? START : near;
  const count = byte - from.byte;
  return from.offset + Buffer.from(text.slice(from.offset, from.offset + count)).toString('utf8', 0, count).length;
}

export function spanIn(parsed: Pick<ParsedCommand, 'text' | 'from'>, { start, end }: Span): Span {
  return { start: offsetOf(parsed, start), end: offsetOf(parsed, end) };
}

export function diagnosticsOf(parsed: Pick<ParsedCommand, 'text' | 'from'>, messages: Message[]): Diagnostic[] {
  return messages.map(({ start, end, ...rest }) => ({ ...rest, span: spanIn(parsed, { start, end }) }));
}

export function errorsOf(parsed: ParsedCommand): Diagnostic[] {
  return parsed.diagnostics.filter(({ severity }) => severity === 'error');
}

/** Leaves out errors in the text that the parser skipped on its way to the command. */
export function ownErrorsOf(parsed: ParsedCommand): Diagnostic[] {
  return errorsOf(parsed).filter(({ span }) => span.start >= offsetOf(parsed, parsed.command.start));
}

/** One text of a file, the original or a candidate, with a snapshot of each command that has been elaborated so far. */
export class CompiledText {
  readonly snaps: CommandSnapshot[] = [];
  protected readonly owners = new Map<Name, CommandSnapshot>();
  /** A candidate begins as its original does, and reuses the original's snapshots up to the index `through`. */
  shared: { with: CompiledText; through: number } | undefined;

  constructor(
    readonly compiler: AuditProcess,
    public file: LeanFile,
  ) {}

  async parseHeader(): Promise<ParsedCommand> {
    const { text, path, module, dynlibs, plugins } = this.file;
    const options = Object.entries(this.file.options).map(([name, value]) => [name, String(value)]);
    const into = this.compiler.newState();
    const request = { text, path, module, dynlibs, plugins, options, into };
    return this.toParsed(await this.compiler.ask<ParseReply>('start', request), into, START);
  }

  /** Parses the command at `at`, in the state that `after` left. The two texts agree up to the start of `after`. */
  async parseNext(after: ParsedCommand, at: Position, budget?: CpuBudget): Promise<ParsedCommand> {
    const into = this.compiler.newState();
    const rest = after.text === this.file.text ? null : this.file.text.slice(after.from.offset);
    const request = { state: after.state, into, at: at.byte, keep: after.from.byte, rest };
    return this.toParsed(await this.compiler.ask<ParseReply>('parse', request, budget), into, at);
  }

  async elaborate(parsed: ParsedCommand, budget = defaultBudget(), about: HoleSpan[] = []): Promise<CommandSnapshot> {
    const holes = parsed.command.decls.flatMap((decl) => decl.holeTokens.map((token) => token.start));
    const { text, from } = parsed;
    const byteOf = (offset: number): number => from.byte + Buffer.byteLength(text.slice(from.offset, offset));
    const spans = about.map(({ start, end, want }) => ({ start: byteOf(start), stop: byteOf(end), want }));
    const before = budget.seconds;
    const request = { state: parsed.state, into: parsed.state, holes, spans };
    const reply = await this.compiler.ask<ElaborateReply>('elaborate', request, budget);
    return this.push(parsed, reply, before - budget.seconds);
  }

  push(parsed: ParsedCommand, result?: ElaborateReply, seconds = 0): CommandSnapshot {
    const {
      messages = [],
      constants = [],
      forgotten = false,
      mentions = [],
      defaults = [],
      goals = [],
      runs = [],
    } = result ?? {};
    for (const constant of constants) constant.auxiliary ||= isByProduct(constant, parsed.command);
    const snap: CommandSnapshot = {
      ...parsed,
      index: (this.shared?.through ?? -1) + 1 + this.snaps.length,
      diagnostics: [...parsed.diagnostics, ...diagnosticsOf(parsed, messages)],
      constants: new Map(constants.map((constant) => [constant.name, constant])),
      forgotten,
      mentions,
      defaults,
      goals,
      runs,
      isParsed: ownErrorsOf(parsed).length === 0,
      seconds,
      answers: new Map(),
    };
    this.snaps.push(snap);
    if (!forgotten) constants.forEach(({ name }) => this.owners.set(name, snap));
    return snap;
  }

  /** The snapshot that declared a name which `from` can see, unless it is imported. */
  owner(name: Name, from: CommandSnapshot): CommandSnapshot | undefined {
    if (from.constants.has(name)) return from;
    const own = this.owners.get(name);
    if (own && own.index < from.index) return own;
    const inherited = this.shared?.with.owners.get(name);
    return inherited && inherited.index <= Math.min(this.shared!.through, from.index) ? inherited : undefined;
  }

  /** The declaration that stands at a byte. */
  declAt(byte: number): { snap: CommandSnapshot; decl: DeclSyntax } | undefined {
    const snap = this.snaps.findLast(({ command }) => command.start <= byte);
    if (!snap) return this.shared?.with.declAt(byte);
    const decl = snap.command.decls.find((one) => contains(one, byte));
    return decl && { snap, decl };
  }

  /** Without a theorem's proof. */
  constant(name: Name, from: CommandSnapshot): Promise<Constant> {
    return this.queryOne('read', name, from);
  }

  /** Refuses a statement that differs from the one given earlier, so that what is compared is what is replayed. */
  async withProof(name: Name, owner: CommandSnapshot, budget?: CpuBudget): Promise<Constant> {
    const request = { state: owner.state, names: [name], proofs: true };
    const whole = { ...(await this.compiler.ask<Constant[]>('read', request, budget))[0]!, name };
    const { kind, nodes, type } = whole;
    const stated = kind === 'theorem' ? { ...whole, nodes: nodes.slice(0, type + 1), value: null } : whole;
    const known = owner.answers.get(`read ${name}`);
    if (known && !isDeepStrictEqual(known, stated)) throw new Refusal('audit', `\`${name}\` has been tampered with.`);
    owner.answers.set(`read ${name}`, stated);
    return whole;
  }

  describe(name: Name, from: CommandSnapshot): Promise<Description> {
    return this.queryOne('describe', name, from);
  }

  /** The definitions whose data is still `sorry` that a declaration's statement reaches, as they are written. */
  stubs(name: Name, from: CommandSnapshot): Promise<string[]> {
    return this.queryOne('stubs', name, from);
  }

  async locate(names: Name[], from: CommandSnapshot): Promise<Location[]> {
    const imported = names.filter((name) => !this.owner(name, from));
    const found = (await this.query<Location>('locate', imported, this.header)).values();
    return names.map((name) => {
      const constant = this.owner(name, from)?.constants.get(name);
      return constant ? { module: null, auxiliary: constant.auxiliary } : found.next().value!;
    });
  }

  private get header(): CommandSnapshot {
    return (this.shared?.with ?? this).snaps[0]!;
  }

  private async queryOne<T>(action: string, name: Name, from: CommandSnapshot): Promise<T> {
    return (await this.query<T>(action, [name], this.owner(name, from) ?? this.header))[0]!;
  }

  private async query<T>(action: string, names: Name[], { state, answers }: CommandSnapshot): Promise<T[]> {
    const missing = names.filter((name) => !answers.has(`${action} ${name}`));
    if (missing.length > 0) {
      const request = { state, names: missing, proofs: false };
      const found = await this.compiler.ask<T[]>(action, request);
      missing.forEach((name, index) => answers.set(`${action} ${name}`, found[index]));
    }
    return names.map((name) => answers.get(`${action} ${name}`) as T);
  }

  private toParsed({ syntax, end, last = false, messages }: ParseReply, state: StateId, from: Position): ParsedCommand {
    const where = { text: this.file.text, from };
    const offset = offsetOf(where, end);
    const to = { byte: end, offset, line: from.line + lineBreaks(where.text.slice(from.offset, offset)) };
    const diagnostics = diagnosticsOf(where, messages);
    return { ...where, to, state, last, diagnostics, command: readCommand(syntax, from.byte) };
  }
}
