import { stubReason, type ConstantRef } from '../../core/goal/declaration.js';
import type { Candidate } from './candidate.js';
import type { Unit } from './command.js';
import { constantsOf } from './openings.js';
import { Refusal } from './refusal.js';
import type { Replay } from './replay.js';
import { ownErrorsOf, type Step } from './version.js';
import { plainName, type AxiomUse, type Name } from './wire.js';

/** Finds what a candidate's declarations rest on, and refuses any axiom or `sorry` that is its own doing. */
export class Support {
  private readonly written: Set<Unit>;

  constructor(
    private readonly candidate: Candidate,
    private readonly replay: Replay,
  ) {
    const helpers = candidate.added.flatMap((step) => step.command.units);
    this.written = new Set([...helpers, ...candidate.rewrites.map(({ unit }) => unit)]);
  }

  /** Throws `Refusal`. */
  async of(names: Name[], step: Step): Promise<ConstantRef[]> {
    const found = new Map<string, ConstantRef>();
    for (const name of names) {
      const uses = await this.replay.axioms(name, step);
      for (const use of uses) {
        if (use.axiom !== 'sorryAx') throw new Refusal('audit', `It uses the axiom \`${plainName(use.axiom)}\`.`);
        for (const ref of this.sources(use, uses, step)) found.set(`${ref.module} ${ref.constant}`, ref);
      }
      if (uses.length > 0 && found.size === 0) throw new Refusal('audit', 'It uses a `sorry` that cannot be traced.');
      const stubs = uses.length > 0 ? await this.replay.unfoldedStubs(name, step) : [];
      if (stubs.length > 0) throw new Refusal('audit', `It unfolds a definition. ${stubReason(stubs)}`);
    }
    return [...found.values()];
  }

  /** Unfolding a definition copies its `sorry`, so each is traced to the declaration in which it was written. */
  private sources({ user, module }: AxiomUse, all: AxiomUse[], from: Step): ConstantRef[] {
    const { candidate } = this;
    if (module !== null) {
      const isEquation =
        /\.eq_(?:\d+|def|unfold)$/.test(user) && all.some((other) => user.startsWith(`${other.user}.`));
      return isEquation ? [] : [{ module, constant: user }];
    }
    const here = (constant: Name): ConstantRef[] => [{ module: candidate.file.module, constant }];
    const owner = candidate.owner(user, from);
    if (owner && ownErrorsOf(owner).length > 0 && !owner.constants.get(user)!.auxiliary) return here(user);
    const places = owner?.constants.get(user)!.sorries ?? [];
    return (places.length > 0 ? places : [null]).flatMap((place) => {
      if (typeof place === 'string' && all.some((other) => other.module === place)) return [];
      const source = typeof place === 'number' ? candidate.unitAt(place) : undefined;
      const isOwn = source ? this.written.has(source.unit) : !owner || this.isWritten(owner, user);
      if (isOwn) throw new Refusal('audit', `\`${plainName(user)}\` still uses \`sorry\`.`);
      return here((source && constantsOf(source.step, source.unit)[0]?.name) ?? user);
    });
  }

  private isWritten(step: Step, name: Name): boolean {
    const { units } = step.command;
    const named = units.filter((unit) => constantsOf(step, unit).some((constant) => constant.name === name));
    return (named.length > 0 ? named : units).some((unit) => this.written.has(unit));
  }
}
