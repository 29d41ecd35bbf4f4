import { defaultBudget, type AuditProcess, type Budget, type StateId } from './channel.js';
import { Refusal } from './refusal.js';
import { ownErrorsOf, type Step, type Version } from './version.js';
import { references, type AxiomUse, type Constant, type Name } from './wire.js';

export interface Auditor {
  process: AuditProcess;
  /** The state that holds the imports and nothing else. */
  imports: StateId;
}

interface Entry {
  owner: Step;
  constant: Constant;
}

/** The constants of an original that the auditor has replayed, in layers, so that each is replayed once. */
export class Ledger {
  readonly layers: { process: AuditProcess; state: StateId; names: Name[]; lastStep: number }[] = [];
  private readonly layerOf = new Map<Name, number>();

  has(name: Name, depth: number): boolean {
    return (this.layerOf.get(name) ?? Infinity) < depth;
  }

  push(process: AuditProcess, state: StateId, entries: Entry[]): void {
    const names = entries.map(({ constant }) => constant.name);
    const lastStep = entries.reduce(
      (last, { owner }) => Math.max(last, owner.index),
      this.layers.at(-1)?.lastStep ?? 0,
    );
    names.forEach((name) => this.layerOf.set(name, this.layers.length));
    process.keep(state);
    this.layers.push({ process, state, names, lastStep });
  }

  /** Forgets all that does not come from the first `steps` steps. */
  truncate(steps: number): void {
    while ((this.layers.at(-1)?.lastStep ?? -1) >= steps) {
      const { process, state, names } = this.layers.pop()!;
      process.drop(state);
      names.forEach((name) => this.layerOf.delete(name));
    }
  }
}

/** One version's constants in the auditor. Only those that are asked for, and what they reach, are sent there. */
export class Replay {
  private depth: number;
  /** What lies above the ledger, and lasts for this job alone. */
  private top: StateId | undefined;
  private readonly loaded = new Set<Name>();
  private readonly examples = new Map<Step, StateId>();

  /** Steps up to `shared` are those of the ledger's original. */
  constructor(
    private readonly auditor: Auditor,
    readonly version: Version,
    private readonly ledger: Ledger,
    private readonly shared: number,
    private readonly budget: Budget,
  ) {
    ledger.truncate(shared + 1);
    this.depth = ledger.layers.length;
  }

  /** Has the kernel check all that these steps declare. Throws `Refusal`. */
  async load(steps: Step[]): Promise<void> {
    const entries = await this.missing(steps.filter((step) => !this.examples.has(step)));
    const lasting = entries.filter(({ owner }) => !owner.forgotten);
    const canKeep = this.top === undefined && this.depth === this.ledger.layers.length;
    const isKept = ({ owner }: Entry): boolean => canKeep && owner.index <= this.shared;
    const kept = lasting.filter(isKept);
    if (kept.length > 0) {
      const state = await this.send(this.state(), kept, defaultBudget());
      this.ledger.push(this.auditor.process, state, kept);
      this.depth++;
    }
    const rest = lasting.filter((entry) => !isKept(entry));
    if (rest.length > 0) this.top = await this.send(this.state(), rest);
    rest.forEach(({ constant }) => this.loaded.add(constant.name));
    for (const step of steps.filter((one) => one.forgotten && !this.examples.has(one))) {
      const own = entries.filter(({ owner }) => owner === step);
      this.examples.set(step, await this.send(this.state(), own));
    }
  }

  /** Has the kernel check a constant of the gate's own making. */
  async declare(constant: Constant, owner: Step): Promise<void> {
    this.top = await this.send(this.state(), [{ owner, constant }]);
  }

  axioms(name: Name, step: Step): Promise<AxiomUse[]> {
    // The first walk through a library is no fault of the proof's.
    return this.auditor.process.ask('axioms', { state: this.state(step), name });
  }

  /** The stubs (definitions whose data is still `sorry`) that a constant reaches, if it needs the value of one. */
  unfoldedStubs(name: Name, step: Step): Promise<string[]> {
    return this.auditor.process.ask('unfolded', { state: this.state(step), name }, this.budget);
  }

  /** The constant with every proof in it made alike. */
  withoutProofs(name: Name, step: Step): Promise<Constant> {
    return this.auditor.process.ask('erase', { state: this.state(step), name }, this.budget);
  }

  private state(step?: Step): StateId {
    return (
      (step && this.examples.get(step)) ?? this.top ?? this.ledger.layers[this.depth - 1]?.state ?? this.auditor.imports
    );
  }

  /** Each after those that it refers to. */
  private async missing(steps: Step[]): Promise<Entry[]> {
    const order: Entry[] = [];
    const seen = new Map<Step, Set<Name>>();
    const visit = async (name: Name, from: Step): Promise<void> => {
      const owner = this.version.owner(name, from);
      if (!owner || seen.get(owner)?.has(name)) return;
      if (!owner.forgotten && (this.loaded.has(name) || this.ledger.has(name, this.depth))) return;
      seen.set(owner, (seen.get(owner) ?? new Set()).add(name));
      const constant = await this.read(name, owner);
      // A block is visited before its members' types, which refer back to it.
      for (const used of constant.block === undefined ? references(constant) : [constant.block])
        await visit(used, owner);
      order.push({ owner, constant });
    };
    for (const step of steps) {
      for (const { name, safe } of step.constants.values()) if (safe) await visit(name, step);
    }
    return order;
  }

  private async read(name: Name, owner: Step): Promise<Constant> {
    const erroneous = ownErrorsOf(owner).length > 0 && !owner.constants.get(name)!.auxiliary;
    const budget = owner.index > this.shared ? this.budget : undefined;
    return { ...(await this.version.whole(name, owner, budget)), erroneous };
  }

  private async send(state: StateId, entries: Entry[], budget = this.budget): Promise<StateId> {
    const { process } = this.auditor;
    const constants = entries.map(({ constant }) => constant).filter(({ kind }) => kind !== 'member');
    const into = process.newState();
    const { refusal } = await process.ask<{ refusal?: string }>('replay', { state, into, constants }, budget);
    if (refusal !== undefined) throw new Refusal('audit', `The kernel refuses it: ${refusal}`);
    return into;
  }
}
