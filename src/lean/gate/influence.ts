import type { Command } from './command.js';
import { hazardsOf, isEffectful, isSetting, valuesOf } from './hazards.js';
import { activeParts } from './screen.js';
import { COMMAND, findAll, kindOf, tokensOf } from './syntax.js';
import type { Step, Version } from './version.js';
import { plainName, references, type Name } from './wire.js';

/** Keeps what a reply adds from bearing on the original's own commands. Each method gives the problem, if any. */
export class Influence {
  private readonly constants = new Set<Name>();
  /** The last components of the names that may be definitions. */
  private readonly definitions = new Set<string>();
  private opened = false;

  constructor(private readonly version: Version) {}

  /** Takes note of a command that the reply wrote for `goal`, in place of `was` or as an addition. */
  async admit(step: Step, goal: Step | undefined, was?: Step): Promise<string | undefined> {
    // The project's own macros may evaluate the terms that they are given.
    const isNewEffect = (name: Name): boolean => isEffectful(name) && !goal?.mentions.includes(name);
    const effect = step.mentions.find(isNewEffect);
    if (effect) return `\`${effect}\` is for running code`;
    this.opened ||= kindOf(step.command.core) === `${COMMAND}open`;
    const theorems = step.command.units.filter(({ keyword }) => /^(?:theorem|lemma)$/.test(keyword));
    for (const { name, written, auxiliary, at } of step.constants.values()) {
      if (auxiliary || step.forgotten || was?.constants.has(name)) continue;
      const isTheorem = theorems.some((unit) => unit.at === at);
      const last = written.split('.').at(-1)!;
      // Lean compiles and unfolds `f` through the likes of `f._unsafe_rec`, whoever declared them.
      if (last.startsWith('_') && last !== written) return `\`${written}\` is a name that Lean keeps for itself`;
      // A definition of type `Syntax` can be run as a tactic by way of `autoParam`, and is no syntax that was screened.
      const used = references(await this.version.constant(name, step));
      const code = used.find((one) => isNewEffect(one) || (one === 'Lean.Syntax' && !isTheorem));
      if (code) return `\`${code}\` is for running code`;
      this.constants.add(name);
      if (!isTheorem) this.definitions.add(last);
    }
    return undefined;
  }

  /** Asked before a command is elaborated, since a name in the original's code may now stand for the reply's. */
  wouldRun(command: Command): string | undefined {
    if (this.definitions.size === 0) return undefined;
    const { syntax } = command;
    const hazards = hazardsOf(syntax).flatMap((hazard) => (hazard.runs ? [hazard.syntax] : []));
    const evaluated = [...activeParts(command), ...hazards, ...findAll(syntax, isSetting).flatMap(valuesOf)];
    const names = evaluated.flatMap(tokensOf).flatMap(([text, , , isName]) => (isName ? text.split('.') : []));
    const name = names.find((one) => this.definitions.has(one));
    return name && `it would run the added definition \`${name}\``;
  }

  /** Asked of a command that the reply left as it was. */
  shiftIn(step: Step, was: Step): string | undefined {
    const known = new Set(was.mentions);
    const name = step.mentions.find((one) => !known.has(one) && (this.opened || this.constants.has(one)));
    return name && `what was added makes this command refer to \`${plainName(name)}\``;
  }
}
