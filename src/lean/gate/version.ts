import { isDeepStrictEqual } from 'node:util';
import type { Diagnostic } from '../../core/goal/declaration.js';
import type { Span } from '../../core/leanText/text.js';
import type { LeanFile } from '../../core/goal/workpiece.js';
import { defaultBudget, type AuditProcess, type Budget, type StateId } from './channel.js';
import { contains, isByProduct, readCommand, type Command, type Unit } from './command.js';
import { Refusal } from './refusal.js';
import type { Constant, Description, Elaborated, Location, Message, Name, NewConstant, Parsed } from './wire.js';

/** Lean counts bytes, and we count UTF-16 units. */
export interface Position {
  byte: number;
  offset: number;
}

/** A command, or the header, that has been parsed. */
export interface Read {
  command: Command;
  state: StateId;
  /** The text that the state holds. */
  text: string;
  from: Position;
  to: Position;
  last: boolean;
  diagnostics: Diagnostic[];
}

/** A command that has been elaborated. The header is the step at index 0. */
export interface Step extends Read, Pick<Elaborated, 'forgotten' | 'mentions' | 'goals'> {
  index: number;
  constants: Map<Name, NewConstant>;
  /** The CPU time that it took. */
  seconds: number;
  answers: Map<string, unknown>;
}

const START: Position = { byte: 0, offset: 0 };

/** The offset of a byte. Bytes are counted from the command's start, so a long file costs no more than a short one. */
export function offsetOf({ text, from: near }: Pick<Read, 'text' | 'from'>, byte: number): number {
  const from = byte < near.byte ? START : near;
  const count = byte - from.byte;
  return from.offset + Buffer.from(text.slice(from.offset, from.offset + count)).toString('utf8', 0, count).length;
}

export function spanIn(read: Pick<Read, 'text' | 'from'>, { start, end }: Span): Span {
  return { start: offsetOf(read, start), end: offsetOf(read, end) };
}

function diagnosticsOf(read: Pick<Read, 'text' | 'from'>, messages: Message[]): Diagnostic[] {
  return messages.map(({ start, end, ...rest }) => ({ ...rest, span: spanIn(read, { start, end }) }));
}

export function errorsOf(read: Read): Diagnostic[] {
  return read.diagnostics.filter(({ severity }) => severity === 'error');
}

/** Leaves out errors in the text that the parser skipped on its way to the command. */
export function ownErrorsOf(read: Read): Diagnostic[] {
  return errorsOf(read).filter(({ span }) => span.start >= offsetOf(read, read.command.start));
}

/** One text of a file, as far as the compiler has gone through it. */
export class Version {
  readonly steps: Step[] = [];
  protected readonly owners = new Map<Name, Step>();
  /** The steps of another text that this one begins with. */
  shared: { with: Version; through: number } | undefined;

  constructor(
    readonly compiler: AuditProcess,
    public file: LeanFile,
  ) {}

  async readHeader(): Promise<Read & { modules: Name[] }> {
    const { text, path, module, dynlibs, plugins } = this.file;
    const options = Object.entries(this.file.options).map(([name, value]) => [name, String(value)]);
    const into = this.compiler.newState();
    const request = { text, path, module, dynlibs, plugins, options, into };
    const parsed = await this.compiler.ask<Parsed & { modules: Name[] }>('start', request);
    return { ...this.toRead(parsed, into, START), modules: parsed.modules };
  }

  /** Parses the command at `at`, in the state that `after` left. The two texts agree up to the start of `after`. */
  async readNext(after: Read, at: Position, budget?: Budget): Promise<Read> {
    const into = this.compiler.newState();
    const rest = after.text === this.file.text ? null : this.file.text.slice(after.from.offset);
    const request = { state: after.state, into, at: at.byte, keep: after.from.byte, rest };
    return this.toRead(await this.compiler.ask<Parsed>('parse', request, budget), into, at);
  }

  async elaborate(read: Read, budget = defaultBudget()): Promise<Step> {
    const holes = read.command.units.flatMap((unit) => unit.tokens.map((token) => token.start));
    const before = budget.seconds;
    const request = { state: read.state, into: read.state, holes };
    return this.push(read, await this.compiler.ask<Elaborated>('elaborate', request, budget), before - budget.seconds);
  }

  push(read: Read, result?: Elaborated, seconds = 0): Step {
    const { messages = [], constants = [], forgotten = false, mentions = [], goals = [] } = result ?? {};
    for (const constant of constants) constant.auxiliary ||= isByProduct(constant, read.command);
    const step: Step = {
      ...read,
      index: (this.shared?.through ?? -1) + 1 + this.steps.length,
      diagnostics: [...read.diagnostics, ...diagnosticsOf(read, messages)],
      constants: new Map(constants.map((constant) => [constant.name, constant])),
      forgotten,
      mentions,
      goals,
      seconds,
      answers: new Map(),
    };
    this.steps.push(step);
    if (!forgotten) constants.forEach(({ name }) => this.owners.set(name, step));
    return step;
  }

  /** The step that declared a name which `from` can see, unless it is imported. */
  owner(name: Name, from: Step): Step | undefined {
    if (from.constants.has(name)) return from;
    const own = this.owners.get(name);
    if (own && own.index < from.index) return own;
    const inherited = this.shared?.with.owners.get(name);
    return inherited && inherited.index <= Math.min(this.shared!.through, from.index) ? inherited : undefined;
  }

  /** The declaration that stands at a byte. */
  unitAt(byte: number): { step: Step; unit: Unit } | undefined {
    const step = this.steps.findLast(({ command }) => command.start <= byte);
    if (!step) return this.shared?.with.unitAt(byte);
    const unit = step.command.units.find((one) => contains(one, byte));
    return unit && { step, unit };
  }

  /** Without a theorem's proof. */
  constant(name: Name, from: Step): Promise<Constant> {
    return this.queryOne('read', name, from);
  }

  /** With its proof. `constant` gives the same statement from then on, so what is compared is what is replayed. */
  async whole(name: Name, owner: Step, budget?: Budget): Promise<Constant> {
    const request = { state: owner.state, names: [name], proofs: true };
    const whole = { ...(await this.compiler.ask<Constant[]>('read', request, budget))[0]!, name };
    const { kind, nodes, type } = whole;
    const stated = kind === 'theorem' ? { ...whole, nodes: nodes.slice(0, type + 1), value: null } : whole;
    const known = owner.answers.get(`read ${name}`);
    if (known && !isDeepStrictEqual(known, stated)) throw new Refusal('audit', `\`${name}\` has been tampered with.`);
    owner.answers.set(`read ${name}`, stated);
    return whole;
  }

  describe(name: Name, from: Step): Promise<Description> {
    return this.queryOne('describe', name, from);
  }

  /** The definitions whose data is still `sorry` that a declaration's statement reaches, as they are written. */
  stubs(name: Name, from: Step): Promise<string[]> {
    return this.queryOne('stubs', name, from);
  }

  async locate(names: Name[], from: Step): Promise<Location[]> {
    const imported = names.filter((name) => !this.owner(name, from));
    const found = (await this.query<Location>('locate', imported, this.header)).values();
    return names.map((name) => {
      const constant = this.owner(name, from)?.constants.get(name);
      return constant ? { module: null, auxiliary: constant.auxiliary } : found.next().value!;
    });
  }

  private get header(): Step {
    return (this.shared?.with ?? this).steps[0]!;
  }

  private async queryOne<T>(action: string, name: Name, from: Step): Promise<T> {
    return (await this.query<T>(action, [name], this.owner(name, from) ?? this.header))[0]!;
  }

  private async query<T>(action: string, names: Name[], { state, answers }: Step): Promise<T[]> {
    const missing = names.filter((name) => !answers.has(`${action} ${name}`));
    if (missing.length > 0) {
      const request = { state, names: missing, proofs: false };
      const found = await this.compiler.ask<T[]>(action, request);
      missing.forEach((name, index) => answers.set(`${action} ${name}`, found[index]));
    }
    return names.map((name) => answers.get(`${action} ${name}`) as T);
  }

  private toRead({ syntax, end, last = false, messages }: Parsed, state: StateId, from: Position): Read {
    const where = { text: this.file.text, from };
    const to = { byte: end, offset: offsetOf(where, end) };
    const diagnostics = diagnosticsOf(where, messages);
    return { ...where, to, state, last, diagnostics, command: readCommand(syntax, from.byte) };
  }
}
