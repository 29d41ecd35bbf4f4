import type { Diagnostic } from '../../core/goal/declaration.js';
import { hasPatchedKernel, PATCHED_LEAN } from '../../tools/version.js';
import type { Budget } from './channel.js';
import { contains, titleOf, type Unit } from './command.js';
import { Influence } from './influence.js';
import { openingOf, type Opening } from './openings.js';
import { commonPrefix, type Original } from './original.js';
import { compileErrors, Refusal } from './refusal.js';
import { Scopes } from './scopes.js';
import { addedHazard, isRewrite, screenAdded, screenRewrite } from './screen.js';
import { COMMAND, isPlainComment, keyOf, kindOf, spanOf } from './syntax.js';
import { errorsOf, offsetOf, ownErrorsOf, spanIn, Version, type Position, type Read, type Step } from './version.js';
import type { Constant, Name } from './wire.js';

export interface Rules {
  /** CPU time for the text that is added for any one declaration. */
  seconds: number;
  /** The step of the original at which the candidate ends, when it is not the whole file. */
  through?: Step;
  /** Whether commands may follow that step. */
  appends?: boolean;
  /** The texts of the first commands that are added, which the gate wrote itself and leaves unproved. */
  assumed?: string[];
}

/** An open declaration of the original, and what the candidate has in its place. */
export interface Rewrite {
  was: Step;
  opening: Opening;
  step: Step;
  unit: Unit;
}

function squeezed(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}

/** The text that the parser gave up on before a command. */
function strayText(read: Read): string {
  return read.text.slice(read.from.offset, offsetOf(read, read.command.start)).replace(/--.*|\s/g, '');
}

/** A module's doc comment, which may come and go like any other comment. */
function isComment(read: Read): boolean {
  return isPlainComment(read.command.syntax) && errorsOf(read).length === 0;
}

function forbidden(read: Read, problem: string): Refusal {
  const span = spanIn(read, read.command);
  const line = read.text.slice(0, span.start).split('\n').length;
  const diagnostic: Diagnostic = { severity: 'error', line, column: 0, message: problem, span };
  return new Refusal('forbidden', `The text at line ${line} is refused: ${problem}.`, [diagnostic]);
}

/**
 * A reply, read beside its original. Each command is the original's next one, or that one with open declarations
 * rewritten, or an addition. Each is screened before it is elaborated.
 */
export class Candidate extends Version {
  /** The original's commands that were elaborated again, with what came of them. */
  readonly pairs: { was: Step; step: Step }[] = [];
  readonly rewrites: Rewrite[] = [];
  readonly added: Step[] = [];
  readonly assumed: Step[] = [];
  readonly warnings: Diagnostic[] = [];
  private readonly influence = new Influence(this);
  private readonly scopes = new Scopes();
  private cursor!: { after: Read; at: Position };
  private readonly agreed: number;

  constructor(
    readonly original: Original,
    text: string,
    private readonly rules: Rules,
  ) {
    super(original.compiler, { ...original.file, text });
    this.agreed = commonPrefix(original.file.text, text);
  }

  /** Throws `Refusal`. */
  async compile(): Promise<void> {
    const { original, rules } = this;
    await original.stepAt(Math.min(this.agreed, rules.through?.from.offset ?? Infinity));
    const sure = Math.min(original.unaffected(this.agreed), rules.through?.index ?? Infinity);
    const start = original.steps[Math.max(0, sure - 1)]!;
    this.shared = { with: original, through: start.index };
    this.cursor = sure > 0 ? { after: start, at: start.to } : await this.enter(start);
    for (let index = start.index + 1; ; index++) {
      const expected = index > (rules.through?.index ?? Infinity) ? undefined : await original.step(index);
      if (!(expected && isComment(expected)) && (await this.readUpTo(expected)).last) return;
    }
  }

  /** Refuses a new type on its way to an unpatched kernel, so it does not matter what syntax or macro declared it. */
  override async whole(name: Name, owner: Step, budget?: Budget): Promise<Constant> {
    const constant = await super.whole(name, owner, budget);
    const { toolchain } = this.file;
    if (constant.kind !== 'inductive' || hasPatchedKernel(toolchain) || !this.steps.includes(owner)) return constant;
    const was = this.pairs.find(({ step }) => step === owner)?.was;
    if (was?.constants.has(name) && (await this.original.constant(name, was)).kind === 'inductive') return constant;
    const fault = `the kernel of Lean ${toolchain.version} has faults that a new type can reach (mended in ${PATCHED_LEAN})`;
    throw forbidden(owner, `it declares the type \`${owner.constants.get(name)!.written}\`, and ${fault}`);
  }

  private async enter(header: Step): Promise<{ after: Read; at: Position }> {
    const read = await this.readHeader();
    if (errorsOf(read).length > 0) throw compileErrors(errorsOf(read));
    if (read.command.key !== header.command.key) throw forbidden(read, 'it changes the imports');
    return { after: read, at: read.to };
  }

  /** Goes through additions and then the original's next command, or the end of the text when none is expected. */
  private async readUpTo(expected: Step | undefined): Promise<Read> {
    const budget = { seconds: this.rules.seconds + 3 * (expected?.seconds ?? 0) };
    const group: Step[] = [];
    for (;;) {
      const read = await this.readNext(this.cursor.after, this.cursor.at, budget);
      if (isComment(read)) {
        this.cursor.at = read.to;
        continue;
      }
      const isSame = expected
        ? read.command.key === expected.command.key && !this.scopes.claims(read.command)
        : kindOf(read.command.core) === `${COMMAND}eoi`;
      if (expected && isSame && this.canShare(read, expected)) {
        this.shared!.through = expected.index;
        this.cursor = { after: expected, at: read.to };
        return read;
      }
      if (!isSame && ownErrorsOf(read).length > 0) throw compileErrors(ownErrorsOf(read));
      const isRewritten = !isSame && expected !== undefined && this.takesPlaceOf(read, expected);
      const misplaced = (isSame || isRewritten) && this.scopes.problemAt(read.command);
      if (misplaced) throw forbidden(read, misplaced);
      if (isSame) group.push(read.last ? this.push(read) : await this.repeat(read, expected!, budget));
      else group.push(await (isRewritten ? this.rewrite(read, expected, budget) : this.add(read, expected, budget)));
      this.cursor = { after: read, at: read.to };
      if (!isSame && ownErrorsOf(group.at(-1)!).length > 0) throw compileErrors(ownErrorsOf(group.at(-1)!));
      if (!isSame && !isRewritten) continue;
      this.settle(group, expected);
      return read;
    }
  }

  private canShare(read: Read, expected: Step): boolean {
    const isUntouched = offsetOf(read, read.command.end) <= this.agreed && read.command.end === expected.command.end;
    return this.steps.length === 0 && isUntouched && !read.last && errorsOf(read).length <= errorsOf(expected).length;
  }

  /** An added `open` or `example` can look like the command that is expected next. */
  private takesPlaceOf(read: Read, expected: Step): boolean {
    const { units } = expected.command;
    const [stated, now] = [units[0]!, read.command.units[0]!].map(({ signature }) => signature);
    if (!units[0]!.name && stated && now && keyOf(stated) !== keyOf(now)) {
      const span = spanIn(expected, spanOf(stated) ?? expected.command);
      if (read.text.includes(expected.text.slice(span.start, span.end), read.to.offset)) return false;
    }
    return isRewrite(read.command, expected.command) && units.some((unit) => unit.name || openingOf(expected, unit));
  }

  private async repeat(read: Read, was: Step, budget: Budget): Promise<Step> {
    const step = await this.run(read, budget);
    this.refuseAfterRunning(step, this.influence.shiftIn(step, was));
    this.pairs.push({ was, step });
    return step;
  }

  private async rewrite(read: Read, was: Step, budget: Budget): Promise<Step> {
    const changed = read.command.units.flatMap((unit, index) => {
      const before = was.command.units[index]!;
      if (unit.key === before.key) return [];
      const opening = openingOf(was, before);
      if (!opening) throw forbidden(read, `it alters ${titleOf(before)}, which has no hole`);
      if (opening.skipped) throw forbidden(read, `it alters ${titleOf(before)}. ${opening.skipped.replace(/\.$/, '')}`);
      return [{ was, opening, unit }];
    });
    if (changed.length === 0) throw forbidden(read, `it changes what stands around ${titleOf(was.command.units[0]!)}`);
    const holes = was.goals
      .map(({ start }) => start)
      .filter((at) => changed.some((one) => contains(one.opening.unit, at)));
    const problem = screenRewrite(read.command, was.command, holes);
    if (problem) throw forbidden(read, problem);
    // What is to be proved is read before the reply has its turn in the compiler.
    for (const { opening } of changed) await this.original.constant(opening.main!.name, was);
    const step = await this.run(read, budget);
    this.refuseAfterRunning(step, await this.influence.admit(step, was, was));
    this.pairs.push({ was, step });
    this.rewrites.push(...changed.map((rewrite) => ({ ...rewrite, step })));
    return step;
  }

  private async add(read: Read, expected: Step | undefined, budget: Budget): Promise<Step> {
    if (expected && kindOf(read.command.core) === `${COMMAND}eoi`) {
      const problem = `${titleOf(expected.command.units[0]!)} is missing, altered or out of its place`;
      throw errorsOf(read).length > 0 ? compileErrors(errorsOf(read)) : new Refusal('forbidden', `${problem}.`);
    }
    const span = spanIn(read, read.command);
    const assumed = this.rules.assumed?.[this.assumed.length];
    if (assumed !== undefined && squeezed(read.text.slice(span.start, span.end)) !== squeezed(assumed)) {
      throw forbidden(read, 'a sub-lemma’s statement must be a statement and nothing more');
    }
    const problem = this.scopes.take(read.command)
      ? addedHazard(read.command.syntax)
      : screenAdded(read.command, assumed !== undefined);
    if (problem) throw forbidden(read, problem);
    if (!expected && !this.rules.appends) throw forbidden(read, 'a fill must end with its declaration');
    const step = await this.run(read, budget);
    this.refuseAfterRunning(step, await this.influence.admit(step, expected ?? this.rules.through));
    (assumed === undefined ? this.added : this.assumed).push(step);
    return step;
  }

  private async run(read: Read, budget: Budget): Promise<Step> {
    const problem = this.influence.wouldRun(read.command);
    if (problem) throw forbidden(read, problem);
    await this.original.buildIndexes(read.command);
    return this.elaborate(read, budget);
  }

  private refuseAfterRunning(read: Read, problem: string | undefined): void {
    if (problem === undefined) return;
    this.compiler.reusable = false;
    throw forbidden(read, problem);
  }

  /** Holds what Lean said of a command and the additions before it against what it said of the original. */
  private settle(group: Step[], was: Step | undefined): void {
    const errors = group.flatMap(errorsOf);
    if (errors.length > (was ? errorsOf(was).length : 0)) throw compileErrors(errors);
    const last = group.at(-1)!;
    const unread = (read: Read | undefined): string => (read?.last ? read.text.slice(read.to.offset).trim() : '');
    if (group.map(strayText).join('') !== (was ? strayText(was) : '') || unread(last) !== unread(was)) {
      throw forbidden(last, 'it changes text that Lean does not read');
    }
    const known = was?.diagnostics.map(({ message }) => message) ?? [];
    for (const warning of group.flatMap((step) => (this.assumed.includes(step) ? [] : step.diagnostics))) {
      if (known.includes(warning.message)) known.splice(known.indexOf(warning.message), 1);
      else if (warning.severity === 'warning') this.warnings.push(warning);
    }
  }
}
